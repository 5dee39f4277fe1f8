package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.RangeEstimator;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.internal.tools.Verifier;
import dev.tegula.internal.write.CommitPipeline;
import dev.tegula.internal.write.Update;
import dev.tegula.spi.Span;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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
public sealed class Keyspace extends StoreWriter permits Store {
  final Durability durability;
  private final CommitPipeline pipeline;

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

  /**
   * Returns a handle to this keyspace whose writes and transactions use the given durability
   * instead of the store's.
   */
  public Keyspace withDurability(Durability durability) {
    return new Keyspace(engine, tree, Arguments.present(durability, "durability"));
  }

  @Override
  final void apply(byte[] key, byte @Nullable [] value, long expiry) {
    pipeline.write(tree, key, value, Batch.resolve(expiry, engine.clock()), durability);
  }

  @Override
  final void applyOperand(byte[] key, byte[] operand, long expiry) {
    pipeline.merge(tree, key, operand, expiry, durability);
  }

  @Override
  final byte @Nullable [] apply(byte[] key, Update update) {
    return pipeline.update(tree, key, update, durability);
  }

  @Override
  public void deleteRange(KeyRange range) {
    write(new WriteBatch().deleteRange(range));
  }

  /**
   * Begins a transaction, which the caller must close. Its own methods read and write this
   * keyspace, and {@link Transaction#in(Keyspace)} reaches the others.
   */
  public Transaction begin() {
    engine.requireOpen();
    tree.requirePresent();
    return new Transaction(this, engine.transactions.begin(), true);
  }

  /**
   * Runs a function in a {@link Transaction}, commits that, and returns the function's result.
   * After a conflict the function runs again, so it should have no other effects. If it keeps
   * conflicting, other writers are made to wait for it.
   *
   * <p>If the function throws, nothing is written. Any write to this store from inside it, except
   * through the transaction, throws {@link IllegalStateException}.
   */
  public <T extends @Nullable Object> T transact(Function<Transaction, T> function) {
    Arguments.present(function, "function");
    engine.requireOpen();
    tree.requirePresent();
    return engine.transactions.run(
        state -> function.apply(new Transaction(this, state, false)), durability);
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
   * too. {@code write.timeout} applies to them, but not to the load.
   *
   * @param entries the entries, in ascending key order with no duplicates. The iterator must not
   *     close the store
   * @throws IllegalArgumentException if the keys are out of order, in which case none is applied
   */
  public void load(Iterator<? extends Map.Entry<byte[], byte[]>> entries) {
    tree.requirePresent();
    engine.load(tree, Arguments.ascending(entries));
  }

  /**
   * Returns a point-in-time view of the whole store, which the caller must close. Its own methods
   * read this keyspace, and {@link Snapshot#in(Keyspace)} reaches the others.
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
   * Compacts a range of this keyspace, as {@link #compact} does all of it. If the keyspace is not
   * {@linkplain #isOrdered ordered}, the whole keyspace is compacted.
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
   * storage. An unfinished copy refuses to open. Options that are left unset are taken from this
   * keyspace, where they apply.
   *
   * @param path a new or empty directory, or a formatted drive
   */
  public void convert(Path path, Options options) {
    tree.requirePresent();
    Map<String, String> kept = tree.config().keptByKeyspace().asMap();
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

  /** Returns the options in effect, with a value for every per-keyspace option. */
  public Options options() {
    engine.requireOpen();
    tree.requirePresent();
    return Options.from(tree.config().keptByKeyspace().values());
  }

  /** Returns whether another handle refers to the same keyspace of the same open store. */
  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Keyspace that && tree == that.tree;
  }

  @Override
  public final int hashCode() {
    return tree.hashCode();
  }
}
