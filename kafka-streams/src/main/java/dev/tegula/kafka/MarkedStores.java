package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;

/**
 * Adds to stores and suppliers the marker interfaces from which Streams learns their format and
 * retention.
 *
 * <p>Older versions of Kafka lack some of those interfaces. Every method here therefore returns an
 * interface, since the JVM would load a subclass just to verify that it may be returned as its
 * superclass.
 */
final class MarkedStores {
  private MarkedStores() {}

  static KeyValueBytesStoreSupplier keyValueSupplier(String name, ValueFormat format) {
    class Headers extends KeyValueSupplier implements HeadersBytesStoreSupplier {
      Headers() {
        super(name, ValueFormat.HEADERS);
      }
    }
    if (format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return new KeyValueSupplier(name, format);
  }

  static WindowBytesStoreSupplier windowSupplier(String name, WindowSpec spec, ValueFormat format) {
    class Headers extends WindowSupplier implements HeadersBytesStoreSupplier {
      Headers() {
        super(name, spec, ValueFormat.HEADERS);
      }
    }
    if (format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return new WindowSupplier(name, spec, format);
  }

  static SessionBytesStoreSupplier sessionSupplier(
      String name, Retention kept, boolean byEnd, ValueFormat format) {
    class Headers extends SessionSupplier implements HeadersBytesStoreSupplier {
      Headers() {
        super(name, kept, byEnd, ValueFormat.HEADERS);
      }
    }
    if (format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return new SessionSupplier(name, kept, byEnd, format);
  }

  static KeyValueStore<Bytes, byte[]> keyValue(KeyValueSupplier supplier) {
    class Timestamped extends TegulaKeyValueStore implements TimestampedBytesStore {
      Timestamped() {
        super(supplier);
      }
    }
    class Headers extends TegulaKeyValueStore implements HeadersBytesStore {
      Headers() {
        super(supplier);
      }
    }
    if (supplier.format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return supplier.format == ValueFormat.TIMESTAMPED
        ? new Timestamped()
        : new TegulaKeyValueStore(supplier);
  }

  static WindowStore<Bytes, byte[]> window(WindowSupplier supplier) {
    class Timestamped extends TegulaWindowStore implements TimestampedBytesStore {
      Timestamped() {
        super(supplier);
      }
    }
    class Headers extends TegulaWindowStore implements HeadersBytesStore {
      Headers() {
        super(supplier);
      }
    }
    class RetainedPlain extends TegulaWindowStore implements WithRetentionPeriod {
      RetainedPlain() {
        super(supplier);
      }
    }
    class RetainedTimestamped extends Timestamped implements WithRetentionPeriod {}
    class RetainedHeaders extends Headers implements WithRetentionPeriod {}

    if (KafkaFeatures.RETENTION) {
      if (supplier.format == ValueFormat.HEADERS) {
        return new RetainedHeaders();
      }
      if (supplier.format == ValueFormat.TIMESTAMPED) {
        return new RetainedTimestamped();
      }
      return new RetainedPlain();
    }
    if (supplier.format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return supplier.format == ValueFormat.TIMESTAMPED
        ? new Timestamped()
        : new TegulaWindowStore(supplier);
  }

  static SessionStore<Bytes, byte[]> session(SessionSupplier supplier) {
    class Headers extends TegulaSessionStore implements HeadersBytesStore {
      Headers() {
        super(supplier);
      }
    }
    class RetainedPlain extends TegulaSessionStore implements WithRetentionPeriod {
      RetainedPlain() {
        super(supplier);
      }
    }
    class RetainedHeaders extends Headers implements WithRetentionPeriod {}

    if (KafkaFeatures.RETENTION) {
      if (supplier.format == ValueFormat.HEADERS) {
        return new RetainedHeaders();
      }
      return new RetainedPlain();
    }
    if (supplier.format == ValueFormat.HEADERS) {
      return new Headers();
    }
    return new TegulaSessionStore(supplier);
  }
}
