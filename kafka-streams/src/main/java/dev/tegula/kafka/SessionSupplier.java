package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;

class SessionSupplier extends AbstractSupplier implements SessionBytesStoreSupplier {
  private static final class WithHeaders extends SessionSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(String name, Retention retention, boolean indexed) {
      super(name, retention, indexed, DslStoreFormat.HEADERS);
    }
  }

  final Retention retention;

  /** Whether sessions are indexed by their ends too, to be emitted as they close. */
  final boolean indexed;

  private SessionSupplier(
      String name, Retention retention, boolean indexed, DslStoreFormat format) {
    super(name, format);
    this.retention = retention;
    this.indexed = indexed;
  }

  static SessionSupplier of(
      String name, Retention retention, boolean indexed, DslStoreFormat format) {
    return format == DslStoreFormat.HEADERS
        ? new WithHeaders(name, retention, indexed)
        : new SessionSupplier(name, retention, indexed, format);
  }

  @Override
  public SessionStore<Bytes, byte[]> get() {
    class HeadersStore extends TegulaSessionStore implements HeadersBytesStore {
      HeadersStore() {
        super(SessionSupplier.this);
      }
    }
    return format == DslStoreFormat.HEADERS ? new HeadersStore() : new TegulaSessionStore(this);
  }

  @Override
  public String metricsScope() {
    return "tegula-session";
  }

  @Override
  public long segmentIntervalMs() {
    return retention.interval();
  }

  @Override
  public long retentionPeriod() {
    return retention.millis();
  }
}
