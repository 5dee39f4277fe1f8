package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueIterator;

/** Runs a topology with no broker, on Tegula or on Kafka's own stores. */
final class Drivers {
  static final Class<?> ROCKSDB = BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class;

  private Drivers() {}

  static Properties properties(Path folder, Class<?> stores) {
    Properties properties = new Properties();
    properties.put("application.id", "test");
    properties.put("bootstrap.servers", "127.0.0.1:1");
    properties.put("state.dir", folder.resolve(stores.getSimpleName()).toString());
    properties.put("default.key.serde", Serdes.StringSerde.class);
    properties.put("default.value.serde", Serdes.StringSerde.class);
    properties.put("dsl.store.suppliers.class", stores);
    properties.put("tegula.memtable.size", "4K");
    // Otherwise what closes is emitted by the wall clock.
    properties.put("__emit.interval.ms.kstreams.windowed.aggregation__", 0L);
    properties.put("__emit.interval.ms.kstreams.outer.join.spurious.results.fix__", 0L);
    return properties;
  }

  /** Returns all that an iterator has as text, and closes it. */
  static List<String> drain(KeyValueIterator<?, ?> rows) {
    try (rows) {
      List<String> found = new ArrayList<>();
      while (rows.hasNext()) {
        Object key = rows.peekNextKey();
        KeyValue<?, ?> row = rows.next();
        assertThat((Object) row.key).isEqualTo(key);
        found.add(key + "=" + (row.value instanceof byte[] raw ? Bytes.wrap(raw) : row.value));
      }
      return found;
    }
  }
}
