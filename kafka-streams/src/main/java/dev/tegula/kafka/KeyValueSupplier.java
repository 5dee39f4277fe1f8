package dev.tegula.kafka;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

class KeyValueSupplier extends AbstractSupplier implements KeyValueBytesStoreSupplier {
  private static final class WithHeaders extends KeyValueSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(String name) {
      super(name, DslStoreFormat.HEADERS);
    }
  }

  private KeyValueSupplier(String name, DslStoreFormat format) {
    super(name, format);
  }

  static KeyValueSupplier of(String name, DslStoreFormat format) {
    return format == DslStoreFormat.HEADERS
        ? new WithHeaders(name)
        : new KeyValueSupplier(name, format);
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    class Timestamped extends TegulaKeyValueStore implements TimestampedBytesStore {
      Timestamped() {
        super(KeyValueSupplier.this);
      }
    }
    class HeadersStore extends TegulaKeyValueStore implements HeadersBytesStore {
      HeadersStore() {
        super(KeyValueSupplier.this);
      }
    }
    return switch (format) {
      case PLAIN -> new TegulaKeyValueStore(this);
      case TIMESTAMPED -> new Timestamped();
      case HEADERS -> new HeadersStore();
    };
  }

  @Override
  public String metricsScope() {
    return "tegula";
  }
}
