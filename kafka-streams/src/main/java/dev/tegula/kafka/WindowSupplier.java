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

class WindowSupplier extends AbstractSupplier implements WindowBytesStoreSupplier {
  private static final class WithHeaders extends WindowSupplier
      implements HeadersBytesStoreSupplier {
    WithHeaders(String name, WindowSpec windowSpec) {
      super(name, windowSpec, DslStoreFormat.HEADERS);
    }
  }

  private final WindowSpec windowSpec;

  private WindowSupplier(String name, WindowSpec windowSpec, DslStoreFormat format) {
    super(name, format);
    this.windowSpec = windowSpec;
  }

  static WindowSupplier of(String name, WindowSpec windowSpec, DslStoreFormat format) {
    return format == DslStoreFormat.HEADERS
        ? new WithHeaders(name, windowSpec)
        : new WindowSupplier(name, windowSpec, format);
  }

  @Override
  public WindowStore<Bytes, byte[]> get() {
    class Timestamped extends TegulaWindowStore implements TimestampedBytesStore {
      Timestamped() {
        super(WindowSupplier.this, WindowSupplier.this.windowSpec);
      }
    }
    class HeadersStore extends TegulaWindowStore implements HeadersBytesStore {
      HeadersStore() {
        super(WindowSupplier.this, WindowSupplier.this.windowSpec);
      }
    }
    return switch (format) {
      case PLAIN -> new TegulaWindowStore(this, windowSpec);
      case TIMESTAMPED -> new Timestamped();
      case HEADERS -> new HeadersStore();
    };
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
