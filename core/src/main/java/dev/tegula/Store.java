package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.commit.Committer;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Host;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.view.Snapshots;
import java.nio.file.Path;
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
 * IllegalStateException} after {@link #close}, and {@link StoreException} if storage fails. A write
 * that throws {@code StoreException} took effect whole or not at all.
 */
public final class Store implements AutoCloseable {
  final Engine engine;
  private final Counters counters;
  private final Committer committer;
  private final Durability durability;
  private final Options options;

  Store(Engine engine, Options given) {
    this.engine = engine;
    this.counters = engine.counters();
    this.committer = engine.committer();
    this.durability = engine.config().get(Keys.DURABILITY, Durability.class);
    this.options = new Options(engine.config().asMap(), given.registry);
  }

  /** Opens the store at a path with the options that it has kept, or creates one with defaults. */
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
    return new Store(Engine.open(path, options.asMap(), Host.real(options.registry)), options);
  }

  /** Returns the value of a key, or null if it has none. */
  public byte @Nullable [] get(byte[] key) {
    return get(key, null);
  }

  byte @Nullable [] get(byte[] key, Snapshots.@Nullable Hold snapshot) {
    long start = counters.start();
    byte[] value = engine.reads().get(Arguments.key(key), snapshot).value;
    counters.finish(Operation.GET, start);
    return value;
  }

  /** Sets the value of a key. */
  public void put(byte[] key, byte[] value) {
    long start = counters.start();
    committer.write(Arguments.key(key), Arguments.value(value), durability);
    counters.finish(Operation.PUT, start);
  }

  /** Removes a key, if it is there. */
  public void delete(byte[] key) {
    long start = counters.start();
    committer.write(Arguments.key(key), null, durability);
    counters.finish(Operation.DELETE, start);
  }

  /**
   * Replaces a key's value by a function of it, atomically against every other write.
   *
   * <p>The function gets null if the key is absent, and returns null to delete it. It may run more
   * than once, and must not call the store. If it throws, nothing is written.
   *
   * @return the new value
   */
  public byte @Nullable [] update(byte[] key, UnaryOperator<byte @Nullable []> function) {
    Arguments.present(function, "function");
    long start = counters.start();
    byte[] value =
        committer.update(
            Arguments.key(key).clone(), old -> checked(function.apply(old)), durability);
    counters.finish(Operation.UPDATE, start);
    return value;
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
      committer.write(batch.writes, durability);
    } else if (durability == Durability.SYNC) {
      sync();
    } else {
      engine.requireOpen();
    }
    counters.finish(Operation.WRITE, start);
  }

  /**
   * Returns a cursor over a range as it is now, from its first key. The caller must close it.
   *
   * @throws UnsupportedOperationException under {@code lsm-trie}, which gives up key order
   */
  public Cursor scan(KeyRange range) {
    return scan(range, Direction.FORWARD, null);
  }

  /**
   * Returns a cursor over a range as it is now, from its last key. The caller must close it.
   *
   * @throws UnsupportedOperationException under {@code lsm-trie}, which gives up key order
   */
  public Cursor scanReverse(KeyRange range) {
    return scan(range, Direction.REVERSE, null);
  }

  Cursor scan(KeyRange range, Direction direction, Snapshots.@Nullable Hold snapshot) {
    Arguments.present(range, "range");
    long start = counters.start();
    Cursor cursor = new Cursor(engine.reads().scan(range.from, range.to, direction, snapshot));
    counters.finish(Operation.SCAN, start);
    return cursor;
  }

  /**
   * Returns a cursor over every entry as it is now, under any strategy. The order is the store's
   * own, and stays the same for its life, so {@link Cursor#seek} can resume a pass. The caller must
   * close it.
   */
  public Cursor scanUnordered() {
    return scanUnordered(null);
  }

  Cursor scanUnordered(Snapshots.@Nullable Hold snapshot) {
    long start = counters.start();
    Cursor cursor = new Cursor(engine.reads().scanUnordered(snapshot));
    counters.finish(Operation.SCAN, start);
    return cursor;
  }

  /** Returns the store as it is now, for several reads. The caller must close it. */
  public Snapshot snapshot() {
    return new Snapshot(this, engine.snapshot());
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    committer.sync();
  }

  /** Returns once every write so far has gone from memtables to tables. */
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

  /** Returns a picture of the store's activity and shape. */
  public Stats stats() {
    engine.requireOpen();
    return new Stats(counters, engine);
  }

  /** Returns whether the store keeps its keys in order, and so can {@link #scan}. */
  public boolean isOrdered() {
    return !engine.order().isHashed();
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
