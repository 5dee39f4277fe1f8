package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.engine.Env;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Shape;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.Zones;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Immutable options for {@link Store#open(java.nio.file.Path, Options)}.
 *
 * <p>Leaving an option unset differs from setting its default. A store persists its strategy,
 * storage, table and level sizes, compression, value threshold, and log (WAL) directory and
 * retention, and reuses them when they are unset.
 */
public final class Options {
  /** The options that are objects rather than text. */
  record Attachments(
      @Nullable MeterRegistry registry,
      InstantSource clock,
      @Nullable Budget budget,
      Callbacks callbacks) {}

  final Attachments attachments;
  private final SortedMap<String, String> values;

  Options(Map<String, String> values, Attachments attachments) {
    this.values = Collections.unmodifiableSortedMap(new TreeMap<>(values));
    this.attachments = attachments;
  }

  /** Throws if an object is set that only a whole store can have. */
  void requireNoAttachments() {
    String message =
        "The %s belongs to the whole store. Give it to Store.open, and not to a keyspace.";
    checkArgument(attachments.registry == null, message, "meterRegistry");
    checkArgument(attachments.budget == null, message, "budget");
    checkArgument(attachments.clock.equals(InstantSource.system()), message, "clock");
  }

  Env newEnv() {
    Budget budget = attachments.budget;
    return Env.real(
        attachments.clock,
        budget == null ? null : budget.shared,
        attachments.registry,
        attachments.callbacks);
  }

  /** Returns a builder with nothing set. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Returns the options of these keys and values.
   *
   * @throws IllegalArgumentException for an unknown key or value, offering the nearest valid one
   */
  public static Options from(Map<String, String> values) {
    Builder builder = builder();
    Arguments.present(values, "values").forEach(builder::set);
    return builder.build();
  }

  /** Returns a builder that starts from these options. */
  public Builder toBuilder() {
    Builder builder = builder();
    builder.values.putAll(values);
    builder.registry = attachments.registry;
    builder.clock = attachments.clock;
    builder.budget = attachments.budget;
    builder.callbacks = attachments.callbacks;
    return builder;
  }

  /** Returns the options that are set, in key order, with sizes in bytes. */
  public Map<String, String> asMap() {
    return values;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Options that
        && values.equals(that.values)
        && attachments.equals(that.attachments);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return values.toString();
  }

  /** Builds options. Each method refuses a bad value with {@link IllegalArgumentException}. */
  public static final class Builder {
    private final Map<String, String> values = new TreeMap<>();
    private @Nullable MeterRegistry registry;
    private InstantSource clock = InstantSource.system();
    private @Nullable Budget budget;
    private Callbacks callbacks = Callbacks.NONE;

    private Builder() {}

    /** Sets any option, a strategy's own included, from text. */
    public Builder set(String key, String value) {
      String name = Arguments.present(key, "key").strip();
      values.put(name, OptionKeys.canonical(name, Arguments.present(value, name)));
      return this;
    }

    private Builder set(Setting<?> setting, Object value) {
      return set(setting.key(), Arguments.present(value, setting.key()).toString());
    }

    /** Sets the compaction strategy, by name. The default is {@code adaptive}. */
    public Builder strategy(String name) {
      return set(OptionKeys.STRATEGY, name);
    }

    /** Sets whether an existing store may be given another strategy. By default it may not. */
    public Builder strategyChange(boolean allowed) {
      return set(OptionKeys.STRATEGY_CHANGE, allowed);
    }

    /** Sets the default durability of writes. The default is {@link Durability#LOGGED}. */
    public Builder durability(Durability durability) {
      return set(OptionKeys.DURABILITY, durability);
    }

    /** Sets the size at which a memtable is flushed. The default is 64 MiB, allocated lazily. */
    public Builder memtableSize(long bytes) {
      return set(OptionKeys.MEMTABLE_SIZE, bytes);
    }

    /** Sets how many memtables may exist before writers wait. The default is 4. */
    public Builder memtableCount(int count) {
      return set(OptionKeys.MEMTABLE_COUNT, count);
    }

    /** Sets the size of the tables (SSTables) that compaction writes. The default is 32 MiB. */
    public Builder tableSize(long bytes) {
      return set(Shape.TABLE_SIZE, bytes);
    }

    /** Sets the size limit of level 1. The default is 256 MiB. */
    public Builder levelBase(long bytes) {
      return set(Shape.LEVEL_BASE, bytes);
    }

    /** Sets how many times larger each level is than the one above. The default is 10. */
    public Builder levelGrowth(int factor) {
      return set(Shape.LEVEL_GROWTH, factor);
    }

    /** Sets how many runs (SSTables) in level 0 trigger a compaction. The default is 4. */
    public Builder level0Trigger(int runs) {
      return set(Shape.LEVEL0_TRIGGER, runs);
    }

    /** Sets how many compactions may run at once. The default is 2. */
    public Builder compactionThreads(int threads) {
      return set(Shape.COMPACTION_THREADS, threads);
    }

    /** Sets how many memtables may be flushed at once. The default is 1. */
    public Builder flushThreads(int threads) {
      return set(OptionKeys.FLUSH_THREADS, threads);
    }

    /** Separates values of at least this size into value (blob) files, which merges skip. */
    public Builder valuesThreshold(long bytes) {
      return set(OptionKeys.VALUES_THRESHOLD, bytes);
    }

    /**
     * Turns value separation off. By default {@code adaptive} decides by size and use, {@code
     * wisckey} separates from 512 bytes, and other strategies do not.
     */
    public Builder valuesInTree() {
      return set(OptionKeys.VALUES_THRESHOLD, OptionKeys.OFF);
    }

    /** Sets the percentage of value (blob) file bytes that may be garbage. The default is 20. */
    public Builder valuesGarbage(int percent) {
      return set(OptionKeys.VALUES_GARBAGE, percent);
    }

    /**
     * Sets how many threads read ahead of scans and {@code getAll}. The default is 16, and 0 turns
     * prefetching off.
     */
    public Builder valuesPrefetch(int threads) {
      return set(OptionKeys.VALUES_PREFETCH, threads);
    }

    /**
     * Sets the size of log (WAL) at which a memtable with separated values is flushed. That log can
     * then become a value (blob) file. The default is 128 MiB.
     */
    public Builder valuesSegment(long bytes) {
      return set(OptionKeys.VALUES_SEGMENT, bytes);
    }

    /** Sets the Bloom filter of new tables: {@code blocked} (default) or {@code guava}. */
    public Builder filter(String name) {
      return set(OptionKeys.FILTER, name);
    }

    /** Sets the bits per key of new filters. The default is 10, for 1% false positives. */
    public Builder filterBits(int bits) {
      return set(OptionKeys.FILTER_BITS, bits);
    }

    /** Sets the compression of new tables: {@code none} (default), {@code lz4} or {@code zstd}. */
    public Builder compression(String name) {
      return set(Shape.COMPRESSION, name);
    }

    /**
     * Sets a merge operator written in Java. Only its name is remembered, so pass it at every open.
     * For a built-in one, set the option {@code merger} to {@code sum}, {@code min}, {@code max} or
     * {@code append}.
     */
    public Builder merger(Merger merger) {
      String name = Arguments.present(Arguments.present(merger, "merger").name(), "name");
      checkArgument(
          !name.isBlank() && name.length() <= 255,
          "A merger's name must have 1 to 255 characters.");
      callbacks = new Callbacks(merger, callbacks.filter());
      return set(OptionKeys.MERGER, MergeOperator.JAVA + name.strip());
    }

    /** Sets the compaction filter, for as long as the store is open. */
    public Builder compactionFilter(CompactionFilter filter) {
      callbacks = new Callbacks(callbacks.merger(), Arguments.present(filter, "filter"));
      return this;
    }

    /**
     * Sets the longest time between two passes of the compaction filter over a table. After it, the
     * table is rewritten. The default is 7 days.
     */
    public Builder compactionFilterPeriod(Duration period) {
      return set(OptionKeys.FILTER_PERIOD, Arguments.millis(period, "period") + "ms");
    }

    /** Sets the kind of storage. By default it is chosen from the path. */
    public Builder storage(String name) {
      return set(OptionKeys.STORAGE, name);
    }

    /** Sets how tables are read: {@code mapped}, the default, or {@code positional}. */
    public Builder readMode(String mode) {
      return set(OptionKeys.READ_MODE, mode);
    }

    /** Sets the size of new emulated zones. The default is 256 MiB. */
    public Builder zoneSize(long bytes) {
      return set(Zones.SIZE, bytes);
    }

    /** Sets how many zones a new emulated device has. The default is 1024. */
    public Builder zoneCount(int count) {
      return set(Zones.COUNT, count);
    }

    /** Sets how tables share zones: {@code per-level}, the default, or {@code mixed}. */
    public Builder zonePlacement(String placement) {
      return set(Zones.PLACEMENT, placement);
    }

    /** Sets how zone GC picks its victim: {@code greedy}, the default, or {@code cost-benefit}. */
    public Builder zoneGc(String policy) {
      return set(Zones.GC, policy);
    }

    /** Keeps the log (WAL) in a directory of its own, apart from the tables. */
    public Builder logDirectory(Path directory) {
      return set(OptionKeys.LOG_DIRECTORY, directory);
    }

    /**
     * Sets how much flushed log (WAL) is kept for {@linkplain Store#changes change feeds}. The
     * default is none.
     */
    public Builder logRetention(long bytes) {
      return set(OptionKeys.LOG_RETENTION, bytes);
    }

    /** Sets the heap for decompressed blocks, if there is no budget. The default is 32 MiB. */
    public Builder compressionCache(long bytes) {
      return set(OptionKeys.COMPRESSION_CACHE, bytes);
    }

    /** Sets whether to open an existing store read-only, changing none of its files. */
    public Builder readOnly(boolean readOnly) {
      return set(StorageProvider.READ_ONLY, readOnly);
    }

    /** Sets whether a missing store is created, as it is by default. If not, opening it throws. */
    public Builder create(boolean create) {
      return set(OptionKeys.CREATE, create);
    }

    /** Sets the tag {@code store} of the store's meters. The default is its path. */
    public Builder metricsName(String name) {
      return set(OptionKeys.METRICS_NAME, name);
    }

    /**
     * Sets how long a write may stall before it throws {@link StoreStalledException}. By default it
     * waits indefinitely.
     */
    public Builder writeTimeout(Duration timeout) {
      return set(OptionKeys.WRITE_TIMEOUT, Arguments.millis(timeout, "timeout") + "ms");
    }

    /** Records where each cursor and snapshot is opened, to report those that are never closed. */
    public Builder leaksTrace(boolean trace) {
      return set(OptionKeys.LEAKS_TRACE, trace);
    }

    /** Sets the clock by which keys expire. The default is the system's. */
    public Builder clock(InstantSource clock) {
      this.clock = Arguments.present(clock, "clock");
      return this;
    }

    /** Takes memory and threads from a budget. By default a store has its own. */
    public Builder budget(Budget budget) {
      this.budget = Arguments.present(budget, "budget");
      return this;
    }

    /** Registers the store's meters while it is open. By default there are none. */
    public Builder meterRegistry(MeterRegistry registry) {
      this.registry = Arguments.present(registry, "registry");
      return this;
    }

    /** Returns the options set so far. */
    public Options build() {
      return new Options(values, new Attachments(registry, clock, budget, callbacks));
    }
  }
}
