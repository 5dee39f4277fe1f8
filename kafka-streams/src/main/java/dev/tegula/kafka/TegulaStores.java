package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Supplies Kafka Streams with state stores that are kept in Tegula.
 *
 * <pre>{@code
 * properties.put("dsl.store.suppliers.class", TegulaStores.class);
 * }</pre>
 *
 * <p>That setting makes every store of the DSL a Tegula store. The static methods supply single
 * stores, for the Processor API or {@code Materialized.as}. Their format must match the store
 * builder that they are passed to, such as {@code TIMESTAMPED} for {@code
 * Stores.timestampedKeyValueStoreBuilder}.
 *
 * <p>Keys of the Streams configuration that start with {@code tegula.} are store options. The
 * exceptions are {@code tegula.budget.memory} and {@code tegula.budget.threads}, which set the
 * memory and background threads that all the stores of an instance share.
 */
public final class TegulaStores implements DslStoreSuppliers {
  /** Creates the suppliers, as Streams does. */
  public TegulaStores() {}

  /** Returns the supplier of a key-value store. */
  public static KeyValueBytesStoreSupplier keyValue(String name, DslStoreFormat format) {
    return KeyValueSupplier.of(name, format);
  }

  /**
   * Returns the supplier of a window store.
   *
   * @param retention how long after its start a window is kept, by stream time
   * @param retainDuplicates whether a put adds to the values of its key and window, as joins need
   */
  public static WindowBytesStoreSupplier window(
      String name,
      Duration retention,
      Duration size,
      boolean retainDuplicates,
      DslStoreFormat format) {
    return WindowSupplier.of(
        name,
        WindowSpec.of(retention, size, retainDuplicates, WindowSpec.Emission.ON_UPDATE),
        format);
  }

  /**
   * Returns the supplier of a session store.
   *
   * @param retention how long after its end a session is kept, by stream time
   * @param format {@code PLAIN} or {@code HEADERS}
   */
  public static SessionBytesStoreSupplier session(
      String name, Duration retention, DslStoreFormat format) {
    checkArgument(
        format != DslStoreFormat.TIMESTAMPED, "Sessions have no timestamps. Use PLAIN or HEADERS.");
    return SessionSupplier.of(name, Retention.of(retention), false, format);
  }

  /**
   * Validates the configuration, so that an application with unsupported settings fails at startup.
   *
   * @throws ConfigException naming the setting and the reason
   */
  @Override
  public void configure(Map<String, ?> configs) {
    StoreConfig.from(configs);
  }

  @Override
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return keyValue(params.name(), params.dslStoreFormat());
  }

  @Override
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    WindowSpec.Emission emission =
        !isOnClose(params.emitStrategy())
            ? WindowSpec.Emission.ON_UPDATE
            : params.isSlidingWindow()
                ? WindowSpec.Emission.ON_CLOSE_UNCACHED
                : WindowSpec.Emission.ON_CLOSE;
    return WindowSupplier.of(
        params.name(),
        WindowSpec.of(
            params.retentionPeriod(), params.windowSize(), params.retainDuplicates(), emission),
        params.dslStoreFormat());
  }

  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    return SessionSupplier.of(
        params.name(),
        Retention.of(params.retentionPeriod()),
        isOnClose(params.emitStrategy()),
        params.storeFormat() == DslStoreFormat.HEADERS
            ? DslStoreFormat.HEADERS
            : DslStoreFormat.PLAIN);
  }

  private static boolean isOnClose(EmitStrategy strategy) {
    return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
  }
}
