package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.RangeEstimator;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.internal.tools.Verifier;
import dev.tegula.internal.write.CommitPipeline;
import dev.tegula.spi.Span;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A named set of keys within a {@link Store}, like a column family in RocksDB. Each has its own
 * strategy, table and level sizes, value threshold, filter and compression. All share the store's
 * log (WAL), memory and threads, so a batch or snapshot is atomic over any of them.
 *
 * <pre>{@code
 * Keyspace orders = store.keyspace("orders");
 * Keyspace files = store.keyspace("files", Options.from(Map.of("strategy", "wisckey")));
 * store.write(new WriteBatch().put(orders, id, order).put(files, id, invoice));
 * }</pre>
 *
 * <p>A store is also its own default keyspace, and what its documentation says of threads, limits
 * and errors holds here too. A handle needs no closing. Once its keyspace has been dropped, its
 * methods throw {@link IllegalStateException}.
 */
public sealed class Keyspace extends StoreReader permits Store {
  private final CommitPipeline pipeline;
  private final Durability durability;

  Keyspace(Engine engine, LsmTree tree, Durability durability) {
    super(engine, tree, null);
    this.pipeline = engine.pipeline;
    this.durability = durability;
  }

  /** Returns the handle of another keyspace of this store. */
  final Keyspace sibling(LsmTree other) {
    return new Keyspace(engine, other, durability);
  }

  /** Returns the keyspace's name, which is empty for the default one. */
  public String name() {
    return tree.name;
  }

  /** Returns a view of this keyspace whose keys and values are of other types. */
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
    pipeline.write(tree, Arguments.key(key), Arguments.value(value), expiry, durability);
    counters.finish(Operation.PUT, start);
  }

  /** Removes a key, if it is there. */
  public void delete(byte[] key) {
    long start = counters.start();
    pipeline.write(tree, Arguments.key(key), null, EntryKind.NEVER, durability);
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
            tree, Arguments.key(key).clone(), old -> checked(function.apply(old)), durability);
    counters.finish(Operation.UPDATE, start);
    return value;
  }

  /**
   * Sets a key if it has the value expected, and returns whether it did. Null stands for no value,
   * in both. The key keeps any expiry that it has.
   */
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    long start = counters.start();
    boolean set =
        pipeline.compareAndSet(tree, Arguments.key(key), expected, checked(value), durability);
    counters.finish(Operation.UPDATE, start);
    return set;
  }

  private static byte @Nullable [] checked(byte @Nullable [] value) {
    return value == null ? null : Arguments.value(value);
  }

  /**
   * Applies all of a batch or none of it, with the store's durability. Writes that name no keyspace
   * go to this one.
   */
  public void write(WriteBatch batch) {
    write(batch, durability);
  }

  /** Applies all of a batch or none of it, with the given durability. */
  public void write(WriteBatch batch, Durability durability) {
    Arguments.present(batch, "batch");
    Arguments.present(durability, "durability");
    tree.requirePresent();
    long start = counters.start();
    if (!batch.isEmpty()) {
      pipeline.write(batch.writesFor(this), durability);
    } else if (durability == Durability.SYNC) {
      pipeline.sync();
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
    tree.requirePresent();
    engine.load(tree, Arguments.ascending(entries));
  }

  /**
   * Returns a point-in-time view of the whole store, whose own reads are of this keyspace. The
   * caller must close it.
   */
  public Snapshot snapshot() {
    tree.requirePresent();
    return new Snapshot(engine, tree, engine.snapshot());
  }

  /**
   * Estimates how many keys a range has, and their size with their values. It reads at most 128
   * blocks, however large the range. Without {@linkplain #isOrdered key order}, a narrow range is
   * estimated less well.
   */
  public Estimate estimate(KeyRange range) {
    RangeEstimator.Size size =
        tree.reads.estimate(Arguments.present(range, "range").from, range.to);
    return new Estimate(size.keys(), size.bytes());
  }

  /**
   * Reclaims the space of all that has been overwritten or deleted so far, except what open
   * snapshots and cursors still see. Reads and writes go on meanwhile.
   */
  public void compact() {
    compactRange(KeyRange.all());
  }

  /**
   * Does what {@link #compact} does for a range of this keyspace, or for all of it unless it {@link
   * #isOrdered}.
   */
  public void compactRange(KeyRange range) {
    Span span =
        Arguments.present(range, "range").equals(KeyRange.all()) || !isOrdered()
            ? null
            : range.span();
    tree.requirePresent();
    engine.compact(List.of(tree), span);
    tree.requirePresent();
  }

  /**
   * Reads all that has been written so far, checking checksums, key order and every reference to a
   * separated value (blob).
   *
   * @throws CorruptionException for the first damage found
   */
  public void verify() {
    Verifier.run(engine, List.of(tree));
    tree.requirePresent();
  }

  /**
   * Copies the entries to the default keyspace of a new store, which may have any strategy and
   * storage. An unfinished copy refuses to open. Unset options are taken from here, where they
   * apply.
   *
   * @param path a new or empty directory, or a formatted drive
   */
  public void convert(Path path, Options options) {
    tree.requirePresent();
    Map<String, String> kept = tree.config().keptByKeyspace();
    try (StoreCopier copier = newCopier(path, options, kept)) {
      copier.copy(tree);
    }
  }

  final StoreCopier newCopier(Path path, Options options, Map<String, String> kept) {
    Arguments.present(path, "path");
    engine.requireOpen();
    Map<String, String> chosen =
        StoreCopier.optionsFor(kept, Arguments.present(options, "options").asMap());
    return new StoreCopier(Engine.open(path, chosen, options.newEnv(), StoreLocation.Purpose.FILL));
  }

  /** Returns the options in effect, with every key set that a keyspace has for itself. */
  public Options options() {
    engine.requireOpen();
    tree.requirePresent();
    return Options.from(tree.config().keptByKeyspace());
  }

  /** Returns whether another handle is of the same keyspace, in the same open store. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Keyspace that && tree == that.tree;
  }

  @Override
  public final int hashCode() {
    return tree.hashCode();
  }
}
