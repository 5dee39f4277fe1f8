package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.tools.Checkpoint;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.internal.tools.Verifier;
import dev.tegula.internal.write.CommitPipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An embedded key-value store, ordered by unsigned bytes.
 *
 * <pre>{@code
 * try (Store store = Store.open(Path.of("data"))) {
 *   store.put(key, value);
 *   byte[] found = store.get(key);
 * }
 * }</pre>
 *
 * <p>A store is safe for any number of threads, virtual ones included. Interrupting one of them
 * neither cuts its call short nor harms the others. Arrays are copied in and out.
 *
 * <p>Keys may have up to 64 KiB and values up to 256 MiB, and either may be empty. Any method
 * throws {@link IllegalArgumentException} for an argument that is null or too large, {@link
 * IllegalStateException} after {@link #close} or for a write to a read-only store, and {@link
 * StoreException} if storage fails. A write that throws {@code StoreException} took effect whole or
 * not at all.
 */
public final class Store extends StoreReader implements AutoCloseable {
  private final CommitPipeline pipeline;
  private final Durability durability;
  private final Options options;

  Store(Engine engine, Options given) {
    super(engine, null);
    this.pipeline = engine.pipeline;
    this.durability = engine.config().get(OptionKeys.DURABILITY, Durability.class);
    this.options = new Options(engine.config().asMap(), given.attachments);
  }

  /** Opens the store at a path with its persisted options, or creates one with defaults. */
  public static Store open(Path path) {
    return open(path, Options.builder().build());
  }

  /**
   * Opens the store at a path, or creates one if there is nothing there.
   *
   * @throws StoreLockedException if it is open already
   * @throws CorruptionException if it is damaged
   * @throws StoreException if the path holds something else, which is left untouched
   * @throws IllegalArgumentException if the options name another strategy than the store's, without
   *     {@code strategy.change}
   */
  public static Store open(Path path, Options options) {
    Arguments.present(path, "path");
    Arguments.present(options, "options");
    return new Store(
        Engine.open(path, options.asMap(), options.newEnv(), StoreLocation.Purpose.USE), options);
  }

  /** Returns a view of the store whose keys and values are of other types. */
  public <K, V> TypedStore<K, V> typed(Codec<K> keys, Codec<V> values) {
    return new TypedStore<>(
        this, Arguments.present(keys, "keys"), Arguments.present(values, "values"));
  }

  /** Sets the value of a key, which then does not expire. */
  public void put(byte[] key, byte[] value) {
    put(key, value, EntryKind.NEVER);
  }

  /** Sets the value of a key, which expires after a time that is rounded up to milliseconds. */
  public void put(byte[] key, byte[] value, Duration timeToLive) {
    put(
        key,
        value,
        Batch.expiryAfter(engine.clock().millis(), Arguments.millis(timeToLive, "timeToLive")));
  }

  private void put(byte[] key, byte[] value, long expiry) {
    long start = counters.start();
    pipeline.write(Arguments.key(key), Arguments.value(value), expiry, durability);
    counters.finish(Operation.PUT, start);
  }

  /** Removes a key, if it is there. */
  public void delete(byte[] key) {
    long start = counters.start();
    pipeline.write(Arguments.key(key), null, EntryKind.NEVER, durability);
    counters.finish(Operation.DELETE, start);
  }

  /** Removes every key of a range by writing one range tombstone, however many keys it has. */
  public void deleteRange(KeyRange range) {
    write(new WriteBatch().deleteRange(range));
  }

  /**
   * Replaces a key's value by a function of it, atomically against every other write.
   *
   * <p>The function gets null if the key is absent, and returns null to delete it. It may run more
   * than once. So it may read this store, but any write, flush or close from inside it throws
   * {@link IllegalStateException}. If it throws, nothing is written. The key keeps any expiry that
   * it has.
   *
   * @return the new value
   */
  public byte @Nullable [] update(byte[] key, UnaryOperator<byte @Nullable []> function) {
    Arguments.present(function, "function");
    long start = counters.start();
    byte[] value =
        pipeline.update(
            Arguments.key(key).clone(), old -> checked(function.apply(old)), durability);
    counters.finish(Operation.UPDATE, start);
    return value;
  }

  /**
   * Sets a key if it has the value expected, and returns whether it did. Null stands for no value,
   * in both. The key keeps any expiry that it has.
   */
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    long start = counters.start();
    boolean set = pipeline.compareAndSet(Arguments.key(key), expected, checked(value), durability);
    counters.finish(Operation.UPDATE, start);
    return set;
  }

  private static byte @Nullable [] checked(byte @Nullable [] value) {
    return value == null ? null : Arguments.value(value);
  }

  /** Applies all of a batch or none of it, with the store's durability. */
  public void write(WriteBatch batch) {
    write(batch, durability);
  }

  /** Applies all of a batch or none of it, with the given durability. */
  public void write(WriteBatch batch, Durability durability) {
    Arguments.present(batch, "batch");
    Arguments.present(durability, "durability");
    long start = counters.start();
    if (!batch.isEmpty()) {
      pipeline.write(batch.writes.at(engine.clock()), durability);
    } else if (durability == Durability.SYNC) {
      sync();
    } else {
      engine.requireOpen();
    }
    counters.finish(Operation.WRITE, start);
  }

  /**
   * Bulk-loads (ingests) entries straight into tables, bypassing the log (WAL) and the memtables.
   * They become visible together, as one write that is made when the call ends and survives power
   * loss. Other calls go on meanwhile.
   *
   * <p>If compaction is behind, the load waits for it before it commits. Other writers then stall
   * too, and {@code write.timeout} applies only to them.
   *
   * @param entries in ascending order of their keys, with no repeats. It must not close the store
   * @throws IllegalArgumentException if they are not, in which case none is applied
   */
  public void load(Iterator<? extends Map.Entry<byte[], byte[]>> entries) {
    engine.load(Arguments.ascending(entries));
  }

  /** Returns a point-in-time view of the store. The caller must close it. */
  public Snapshot snapshot() {
    return new Snapshot(engine, engine.snapshot());
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    pipeline.sync();
  }

  /** Flushes the memtables, and returns once every write so far is in tables (SSTables). */
  public void flush() {
    engine.flush();
  }

  /** Returns once no background work is due, which may be never while others keep writing. */
  public void awaitIdle() {
    engine.awaitIdle();
  }

  /**
   * Reclaims the space of all that has been overwritten or deleted so far, except what open
   * snapshots and cursors still see. Reads and writes go on meanwhile.
   */
  public void compact() {
    engine.compact();
  }

  /**
   * Makes a durable copy of the store, which holds every write made before the call and opens by
   * itself. Reads and writes go on meanwhile. On one file system most of it is hard links.
   *
   * @param path a new or empty directory, or a formatted drive
   */
  public void checkpoint(Path path) {
    Checkpoint.write(engine, Arguments.present(path, "path"));
  }

  /**
   * Copies the entries to a new store, which may have any strategy and storage. An unfinished copy
   * refuses to open. Unset options are taken from this store, where they apply.
   *
   * @param path a new or empty directory, or a formatted drive
   */
  public void convert(Path path, Options options) {
    Arguments.present(path, "path");
    engine.requireOpen();
    Map<String, String> chosen =
        StoreCopier.optionsFor(
            engine.config().kept(), Arguments.present(options, "options").asMap());
    try (StoreCopier copier =
        new StoreCopier(Engine.open(path, chosen, options.newEnv(), StoreLocation.Purpose.FILL))) {
      copier.copy(engine);
    }
  }

  /**
   * Reads all that has been written so far, checking checksums, key order and every reference to a
   * separated value (blob).
   *
   * @throws CorruptionException for the first damage found
   */
  public void verify() {
    Verifier.run(engine);
  }

  /** Returns the store's current statistics. */
  public Stats stats() {
    engine.requireOpen();
    return StatsCollector.collect(counters, engine.gauges());
  }

  /** Returns the options in effect, with every key set. */
  public Options options() {
    engine.requireOpen();
    return options;
  }

  /**
   * Makes every write since opening survive power loss, closes any cursors, and releases the
   * store's files, memory and threads. Calls that race with it either complete or throw. Closing
   * again does nothing.
   */
  @Override
  public void close() {
    engine.close();
  }
}
