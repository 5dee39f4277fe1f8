package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/** Supplies window stores. {@link MarkedStores} adds the marker interfaces. */
class WindowSupplier extends AbstractSupplier implements WindowBytesStoreSupplier {
  final WindowSpec windowSpec;

  WindowSupplier(String name, WindowSpec windowSpec, ValueFormat format) {
    super(name, format);
    this.windowSpec = windowSpec;
  }

  @Override
  public WindowStore<Bytes, byte[]> get() {
    return MarkedStores.window(this);
  }

  @Override
  public String metricsScope() {
    return "tegula-window";
  }

  @Override
  public long segmentIntervalMs() {
    return windowSpec.retention().interval();
  }

  @Override
  public long windowSize() {
    return windowSpec.size();
  }

  @Override
  public boolean retainDuplicates() {
    return windowSpec.duplicates();
  }

  @Override
  public long retentionPeriod() {
    return windowSpec.retention().millis();
  }
}
