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
  /** Creates an instance. Streams calls this for {@code dsl.store.suppliers.class}. */
  public TegulaStores() {}

  /** Returns the supplier of a key-value store in any format. It needs Kafka 4.3 or later. */
  public static KeyValueBytesStoreSupplier keyValue(String name, DslStoreFormat format) {
    return MarkedStores.keyValueSupplier(name, ValueFormat.of(format));
  }

  /** Returns the supplier for {@code Stores.keyValueStoreBuilder}. */
  public static KeyValueBytesStoreSupplier plainKeyValue(String name) {
    return MarkedStores.keyValueSupplier(name, ValueFormat.PLAIN);
  }

  /** Returns the supplier for {@code Stores.timestampedKeyValueStoreBuilder} and for tables. */
  public static KeyValueBytesStoreSupplier timestampedKeyValue(String name) {
    return MarkedStores.keyValueSupplier(name, ValueFormat.TIMESTAMPED);
  }

  /**
   * Returns the supplier of a window store in any format. It needs Kafka 4.3 or later.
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
    return windowSupplier(name, retention, size, retainDuplicates, ValueFormat.of(format));
  }

  /**
   * Returns the supplier for {@code Stores.windowStoreBuilder} and for joins. The arguments are
   * those of {@code window}.
   */
  public static WindowBytesStoreSupplier plainWindow(
      String name, Duration retention, Duration size, boolean retainDuplicates) {
    return windowSupplier(name, retention, size, retainDuplicates, ValueFormat.PLAIN);
  }

  /**
   * Returns the supplier for {@code Stores.timestampedWindowStoreBuilder} and for windowed
   * aggregations. The arguments are those of {@code window}.
   */
  public static WindowBytesStoreSupplier timestampedWindow(
      String name, Duration retention, Duration size, boolean retainDuplicates) {
    return windowSupplier(name, retention, size, retainDuplicates, ValueFormat.TIMESTAMPED);
  }

  private static WindowBytesStoreSupplier windowSupplier(
      String name, Duration retention, Duration size, boolean duplicates, ValueFormat format) {
    return MarkedStores.windowSupplier(
        name, WindowSpec.of(retention, size, duplicates, WindowSpec.Emission.ON_UPDATE), format);
  }

  /**
   * Returns the supplier of a session store in any format. It needs Kafka 4.3 or later.
   *
   * @param retention how long after its end a session is kept, by stream time
   * @param format {@code PLAIN} or {@code HEADERS}
   */
  public static SessionBytesStoreSupplier session(
      String name, Duration retention, DslStoreFormat format) {
    checkArgument(
        format != DslStoreFormat.TIMESTAMPED, "Sessions have no timestamps. Use PLAIN or HEADERS.");
    return MarkedStores.sessionSupplier(
        name, Retention.of(retention), false, ValueFormat.of(format));
  }

  /**
   * Returns the supplier for {@code Stores.sessionStoreBuilder} and for session aggregations. The
   * arguments are those of {@code session}.
   */
  public static SessionBytesStoreSupplier plainSession(String name, Duration retention) {
    return MarkedStores.sessionSupplier(name, Retention.of(retention), false, ValueFormat.PLAIN);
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
  @SuppressWarnings("deprecation") // Before Kafka 4.3, isTimestamped is all there is.
  public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
    return MarkedStores.keyValueSupplier(
        params.name(),
        KafkaFeatures.FORMATS
            ? ValueFormat.of(params.dslStoreFormat())
            : ValueFormat.timestampedIf(params.isTimestamped()));
  }

  @Override
  @SuppressWarnings("deprecation") // As above.
  public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
    WindowSpec.Emission emission =
        !isOnClose(params.emitStrategy())
            ? WindowSpec.Emission.ON_UPDATE
            : params.isSlidingWindow()
                ? WindowSpec.Emission.ON_CLOSE_UNCACHED
                : WindowSpec.Emission.ON_CLOSE;
    return MarkedStores.windowSupplier(
        params.name(),
        WindowSpec.of(
            params.retentionPeriod(), params.windowSize(), params.retainDuplicates(), emission),
        KafkaFeatures.FORMATS
            ? ValueFormat.of(params.dslStoreFormat())
            : ValueFormat.timestampedIf(params.isTimestamped()));
  }

  @Override
  public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
    return MarkedStores.sessionSupplier(
        params.name(),
        Retention.of(params.retentionPeriod()),
        isOnClose(params.emitStrategy()),
        KafkaFeatures.FORMATS && params.storeFormat() == DslStoreFormat.HEADERS
            ? ValueFormat.HEADERS
            : ValueFormat.PLAIN);
  }

  private static boolean isOnClose(EmitStrategy strategy) {
    return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
  }
}
