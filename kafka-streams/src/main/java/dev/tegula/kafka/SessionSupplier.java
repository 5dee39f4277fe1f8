package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;

/** Supplies session stores. {@link MarkedStores} adds the marker interfaces. */
class SessionSupplier extends AbstractSupplier implements SessionBytesStoreSupplier {
  final Retention retention;

  /** Whether sessions are also indexed by end time, so that they can be emitted as they close. */
  final boolean indexed;

  SessionSupplier(String name, Retention retention, boolean indexed, ValueFormat format) {
    super(name, format);
    this.retention = retention;
    this.indexed = indexed;
  }

  @Override
  public SessionStore<Bytes, byte[]> get() {
    return MarkedStores.session(this);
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
