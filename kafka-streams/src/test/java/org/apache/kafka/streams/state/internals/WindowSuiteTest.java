package org.apache.kafka.streams.state.internals;

import dev.tegula.kafka.TegulaStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;

/** Kafka's own suite for window stores. */
class WindowSuiteTest extends AbstractWindowBytesStoreTest {
  /** Some tests open a second store while the first is still open. */
  private int stores;

  @Override
  <K, V> WindowStore<K, V> buildWindowStore(
      long retention, long size, boolean duplicates, Serde<K> keys, Serde<V> values) {
    return Stores.windowStoreBuilder(
            TegulaStores.plainWindow(
                "windows" + stores++,
                Duration.ofMillis(retention),
                Duration.ofMillis(size),
                duplicates),
            keys,
            values)
        .build();
  }
}
