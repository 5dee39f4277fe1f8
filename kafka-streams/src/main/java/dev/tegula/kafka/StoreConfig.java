package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.tegula.Budget;
import dev.tegula.Options;
import dev.tegula.spi.Setting;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/**
 * The settings for Tegula stores, read from a Streams configuration.
 *
 * @param cached whether Streams' record cache may be in front of the stores
 * @param transactional whether a store must hold its writes back until Streams commits it
 */
record StoreConfig(
    Options options,
    long memory,
    int threads,
    boolean cached,
    boolean exactlyOnce,
    boolean transactional) {
  private static final String PREFIX = "tegula.";
  private static final Setting<Long> MEMORY =
      Setting.size(
          "budget.memory",
          Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4),
          1 << 20,
          1L << 40);
  private static final Setting<Integer> THREADS = Setting.count("budget.threads", 4, 2, 256);

  /**
   * Many stores share one memory budget, so memtables are small, and tables and level 1 are smaller
   * to match.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of("table.size", "8M", "level.base", "64M");

  private record Instance(Path directory, long memory, int threads) {}

  /**
   * The shared budget of each Streams instance. It is held weakly, so it lasts while any store uses
   * it.
   */
  private static final LoadingCache<Instance, Budget> BUDGETS =
      CacheBuilder.newBuilder()
          .weakValues()
          .build(CacheLoader.from(instance -> Budget.of(instance.memory, instance.threads)));

  /**
   * Reads a Streams configuration, and throws {@link ConfigException} for settings that these
   * stores cannot honour.
   */
  static StoreConfig from(Map<String, ?> configs) {
    KafkaFeatures.requireSupported();
    Options.Builder options = Options.from(DEFAULTS).toBuilder();
    long memory = MEMORY.defaultValue();
    int threads = THREADS.defaultValue();
    for (Map.Entry<String, ?> config : configs.entrySet()) {
      String value = text(config.getValue());
      try {
        if (config.getKey().equals(PREFIX + MEMORY.key())) {
          memory = MEMORY.parse(value);
        } else if (config.getKey().equals(PREFIX + THREADS.key())) {
          threads = THREADS.parse(value);
        } else if (config.getKey().startsWith(PREFIX)) {
          set(options, config.getKey().substring(PREFIX.length()), value);
        }
      } catch (IllegalArgumentException e) {
        throw new ConfigException(config.getKey(), value, e.getMessage());
      }
    }
    boolean cached =
        !text(configs.get(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG)).equals("0");
    boolean exactlyOnce =
        text(configs.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG)).startsWith("exactly_once");
    boolean transactional =
        KafkaFeatures.TRANSACTIONS
            && text(configs.get(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG))
                .equalsIgnoreCase("true");
    return new StoreConfig(options.build(), memory, threads, cached, exactlyOnce, transactional);
  }

  private static String text(@Nullable Object value) {
    return value == null ? "" : value.toString().strip();
  }

  private static void set(Options.Builder options, String key, String value) {
    String word = value.toLowerCase(Locale.ROOT);
    checkArgument(
        !key.startsWith("budget"),
        "The budget's keys are %s and %s.",
        PREFIX + MEMORY.key(),
        PREFIX + THREADS.key());
    checkArgument(
        !(key.equals("strategy") && word.equals("lsm-trie")),
        "That strategy keeps no key order, which windows, joins and range queries need.");
    checkArgument(
        !(key.equals("strategy") && Set.of("gear", "smrdb").contains(word))
            && !(key.equals("storage") && !word.equals("directory")),
        "Streams keeps each store in a directory of its own, not on zones.");
    checkArgument(
        !(key.equals("log.directory") && !word.isEmpty()),
        "Stores cannot share a log directory, and Streams must be able to delete each whole.");
    checkArgument(
        !(key.equals("read.only") && word.equals("true")), "Streams must write to its stores.");
    options.set(key, value);
  }

  /**
   * Returns the options for a store in a task's directory. Tasks with the same parent directory
   * belong to one Streams instance, which locks it, and they share a budget.
   */
  Options optionsIn(Path task) {
    Path instance = task.toAbsolutePath().resolve("..").normalize();
    return options.toBuilder()
        .budget(BUDGETS.getUnchecked(new Instance(instance, memory, threads)))
        .build();
  }
}
