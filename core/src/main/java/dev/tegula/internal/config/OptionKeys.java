package dev.tegula.internal.config;

import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.util.OptionParsers;
import dev.tegula.internal.util.Spelling;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Shape;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.StrategyProvider;
import dev.tegula.spi.Zones;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every option that the engine knows, and those of the strategies and kinds of storage. */
public final class OptionKeys {
  public static final String OFF = "off";
  public static final String AUTO = "auto";

  public static final Setting<String> STRATEGY =
      Providers.choice("strategy", Providers.STRATEGIES.keySet());
  public static final Setting<Boolean> STRATEGY_CHANGE = Setting.flag("strategy.change", false);
  public static final Setting<String> DURABILITY =
      Setting.choice("durability", "logged", "buffered", "sync");
  public static final Setting<Long> MEMTABLE_SIZE =
      Setting.size("memtable.size", 64L << 20, 1, 4L << 30);
  public static final Setting<Integer> MEMTABLE_COUNT = Setting.count("memtable.count", 4, 2, 256);
  public static final Setting<Integer> FLUSH_THREADS = Setting.count("flush.threads", 1, 0, 256);
  public static final Setting<String> VALUES_THRESHOLD =
      Setting.of("values.threshold", OFF, OptionKeys::threshold);
  public static final Setting<Integer> VALUES_GARBAGE = Setting.count("values.garbage", 20, 0, 80);
  public static final Setting<Integer> VALUES_PREFETCH =
      Setting.count("values.prefetch", 16, 0, 256);
  public static final Setting<Long> VALUES_SEGMENT =
      Setting.size("values.segment", 128L << 20, 1, 1L << 30);
  public static final Setting<String> FILTER = Setting.choice("filter", "blocked", "guava");
  public static final Setting<Integer> FILTER_BITS = Setting.count("filter.bits", 10, 1, 64);
  public static final Setting<Long> COMPRESSION_CACHE =
      Setting.size("compression.cache", 32L << 20, 0, 1L << 40);
  public static final Setting<String> MERGER =
      Setting.of("merger", MergeOperator.NONE.name, MergeOperator::parse);
  public static final Setting<String> FILTER_PERIOD =
      Setting.of(
          "compaction.filter.period",
          Duration.ofDays(7).toMillis() + "ms",
          text -> OptionParsers.millis(text) + "ms");
  public static final Setting<Boolean> CREATE = Setting.flag("create", true);

  /** Empty for the store's location. */
  public static final Setting<String> METRICS_NAME = Setting.of("metrics.name", "", text -> text);

  public static final Setting<Boolean> LEAKS_TRACE = Setting.flag("leaks.trace", false);
  public static final Setting<String> WRITE_TIMEOUT =
      Setting.of(
          "write.timeout",
          OFF,
          text -> text.equalsIgnoreCase(OFF) ? OFF : OptionParsers.millis(text) + "ms");
  public static final Setting<String> STORAGE =
      Providers.choice("storage", Providers.STORAGES.keySet());
  public static final Setting<String> READ_MODE =
      Setting.choice("read.mode", "mapped", "positional");

  /** Empty when the log is with the tables. */
  public static final Setting<String> LOG_DIRECTORY =
      Setting.of(
          "log.directory", "", text -> text.isEmpty() ? text : DirectoryStorage.absolute(text));

  public static final Setting<Long> LOG_RETENTION = Setting.size("log.retention", 0, 0, 1L << 50);

  /** The engine's options that a store keeps, so that it can be reopened without them. */
  static final List<Setting<?>> KEPT =
      List.of(
          STRATEGY,
          STORAGE,
          Shape.TABLE_SIZE,
          Shape.LEVEL_BASE,
          Shape.LEVEL_GROWTH,
          Shape.LEVEL0_TRIGGER,
          VALUES_THRESHOLD,
          Shape.COMPRESSION,
          MERGER,
          FILTER_PERIOD,
          LOG_DIRECTORY,
          LOG_RETENTION);

  /** The engine's options that last for one open. */
  static final List<Setting<?>> PER_OPEN =
      List.of(
          STRATEGY_CHANGE,
          DURABILITY,
          MEMTABLE_SIZE,
          MEMTABLE_COUNT,
          FLUSH_THREADS,
          Shape.COMPACTION_THREADS,
          VALUES_GARBAGE,
          VALUES_PREFETCH,
          VALUES_SEGMENT,
          FILTER,
          FILTER_BITS,
          READ_MODE,
          StorageProvider.READ_ONLY,
          COMPRESSION_CACHE,
          WRITE_TIMEOUT,
          LEAKS_TRACE,
          CREATE,
          METRICS_NAME,
          Zones.SIZE,
          Zones.COUNT,
          Zones.PLACEMENT,
          Zones.GC);

  /** The engine's options that each keyspace has for itself, and keeps. */
  static final List<Setting<?>> OF_KEYSPACE =
      List.of(
          STRATEGY,
          Shape.TABLE_SIZE,
          Shape.LEVEL_BASE,
          Shape.LEVEL_GROWTH,
          Shape.LEVEL0_TRIGGER,
          VALUES_THRESHOLD,
          Shape.COMPRESSION,
          FILTER,
          FILTER_BITS,
          MERGER,
          FILTER_PERIOD);

  /** The keys that a keyspace may be given: those, and the ones that concern strategies. */
  public static final Set<String> KEYSPACE_KEYS =
      Stream.concat(
              Stream.of(OF_KEYSPACE, List.<Setting<?>>of(STRATEGY_CHANGE)),
              Providers.STRATEGIES.values().stream().map(StrategyProvider::settings))
          .flatMap(List::stream)
          .map(Setting::key)
          .collect(Collectors.toUnmodifiableSet());

  static final Map<String, Setting<?>> ALL = all();

  private OptionKeys() {}

  private static String threshold(String text) {
    try {
      String word = text.toLowerCase(Locale.ROOT);
      return word.equals(OFF) || word.equals(AUTO)
          ? word
          : Long.toString(OptionParsers.size(text, 0, Batch.MAX_VALUE));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + " Or give 'auto' or 'off'.", e);
    }
  }

  private static Map<String, Setting<?>> all() {
    List<Setting<?>> settings = new ArrayList<>(KEPT);
    settings.addAll(PER_OPEN);
    Providers.STRATEGIES.values().forEach(provider -> settings.addAll(provider.settings()));
    Providers.STORAGES.values().forEach(provider -> settings.addAll(provider.settings()));
    Map<String, Setting<?>> byKey = new TreeMap<>();
    settings.forEach(setting -> byKey.putIfAbsent(setting.key(), setting));
    return Collections.unmodifiableMap(byKey);
  }

  /**
   * Returns a value in its one standard spelling.
   *
   * @throws IllegalArgumentException offering the nearest valid key or value
   */
  public static String canonical(String key, String value) {
    Setting<?> setting = ALL.get(key);
    if (setting == null) {
      throw new IllegalArgumentException(
          "There is no option '"
              + key
              + "'. "
              + Spelling.suggest(key, ALL.keySet())
              + "The manual lists them all, in docs/options.md.");
    }
    return setting.parse(value).toString();
  }
}
