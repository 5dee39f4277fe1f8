package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;

/** Supplies key-value stores. {@link MarkedStores} adds the marker interfaces. */
class KeyValueSupplier extends AbstractSupplier implements KeyValueBytesStoreSupplier {
  KeyValueSupplier(String name, ValueFormat format) {
    super(name, format);
  }

  @Override
  public KeyValueStore<Bytes, byte[]> get() {
    return MarkedStores.keyValue(this);
  }

  @Override
  public String metricsScope() {
    return "tegula";
  }
}
