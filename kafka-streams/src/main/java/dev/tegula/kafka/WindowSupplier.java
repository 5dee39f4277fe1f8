package dev.tegula.kafka;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

class WindowSupplier extends Source implements WindowBytesStoreSupplier {
  private static final class WithHeaders extends WindowSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(String name, Windowing windowing) {
      super(name, windowing, DslStoreFormat.HEADERS);
    }
  }

  private final Windowing windowing;

  private WindowSupplier(String name, Windowing windowing, DslStoreFormat format) {
    super(name, format);
    this.windowing = windowing;
  }

  static WindowSupplier of(String name, Windowing windowing, DslStoreFormat format) {
    return format == DslStoreFormat.HEADERS
        ? new WithHeaders(name, windowing)
        : new WindowSupplier(name, windowing, format);
  }

  @Override
  public WindowStore<Bytes, byte[]> get() {
    class Timestamped extends TegulaWindowStore implements TimestampedBytesStore {
      Timestamped() {
        super(WindowSupplier.this, WindowSupplier.this.windowing);
      }
    }
    class Headed extends TegulaWindowStore implements HeadersBytesStore {
      Headed() {
        super(WindowSupplier.this, WindowSupplier.this.windowing);
      }
    }
    return switch (format) {
      case PLAIN -> new TegulaWindowStore(this, windowing);
      case TIMESTAMPED -> new Timestamped();
      case HEADERS -> new Headed();
    };
  }

  @Override
  public String metricsScope() {
    return "tegula-window";
  }

  @Override
  public long segmentIntervalMs() {
    return windowing.retention().interval();
  }

  @Override
  public long windowSize() {
    return windowing.size();
  }

  @Override
  public boolean retainDuplicates() {
    return windowing.duplicates();
  }

  @Override
  public long retentionPeriod() {
    return windowing.retention().millis();
  }
}
