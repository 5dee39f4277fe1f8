package dev.tegula;

import dev.tegula.Stats.Operation;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadView;
import dev.tegula.internal.read.ScanCursor;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The read operations. A {@link Store} or {@link Keyspace} reads the latest data, a {@link
 * Snapshot} reads it as of one moment, and a {@link Transaction} reads a snapshot plus its own
 * writes. Keys that have expired by the moment being read are absent.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws needs no fence.
public abstract sealed class StoreReader permits StoreWriter, Snapshot, Snapshot.View {
  final Engine engine;
  final LsmTree tree;
  final Counters counters;

  /** Null for a keyspace. Reachability fences stop the leak detector releasing it during a call. */
  final @Nullable ReadView view;

  StoreReader(Engine engine, LsmTree tree, @Nullable ReadView view) {
    this.engine = engine;
    this.tree = tree;
    this.counters = engine.counters;
    this.view = view;
  }

  final void finish(Operation operation, long start) {
    counters.finish(operation, start);
    Reference.reachabilityFence(this);
  }

  /** Returns the value of a key, or null if it has none. */
  public final byte @Nullable [] get(byte[] key) {
    long start = counters.start();
    byte[] value = tree.reads.get(Arguments.key(key), view);
    finish(Operation.GET, start);
    return value;
  }

  /**
   * Puts the value of a key in a buffer, and advances its position. If the value is larger than the
   * buffer's remaining space, the buffer is left unchanged.
   *
   * <p>In an ordered store this allocates nothing, unless the value is compressed, separated (a
   * blob), or in a table that is not mapped.
   *
   * @return the size of the value, whether it fitted or not, or -1 if there is none
   */
  public final int get(byte[] key, ByteBuffer into) {

    long start = counters.start();
    int size = tree.reads.get(Arguments.key(key), Arguments.writable(into), view);
    finish(Operation.GET, start);
    return size;
  }

  /** Returns the values of some keys as of one moment, with null for those that have none. */
  public final List<byte @Nullable []> getAll(List<byte[]> keys) {
    long start = counters.start();
    List<byte[]> checked = Arguments.present(keys, "keys").stream().map(Arguments::key).toList();
    List<byte @Nullable []> values = tree.reads.getAll(checked, view);
    finish(Operation.GET, start);
    return values;
  }

  /** Returns whether keys are sorted, as they are under every strategy but {@code lsm-trie}. */
  public final boolean isOrdered() {
    return !tree.order().isHashed();
  }

  /**
   * Returns a cursor over a range, from its first key. The caller must close it.
   *
   * @throws UnsupportedOperationException unless the store {@link #isOrdered}
   */
  public final Cursor scan(KeyRange range) {
    return scan(range, Direction.FORWARD);
  }

  /**
   * Returns a cursor over a range, from its last key. The caller must close it.
   *
   * @throws UnsupportedOperationException unless the store {@link #isOrdered}
   */
  public final Cursor scanReverse(KeyRange range) {
    return scan(range, Direction.REVERSE);
  }

  Cursor wrap(ScanCursor scan) {
    return new Cursor(scan, engine.leaks, null);
  }

  private Cursor scan(KeyRange range, Direction direction) {
    Arguments.present(range, "range");
    long start = counters.start();
    Cursor cursor = wrap(tree.reads.scan(range.from, range.to, direction, view));
    finish(Operation.SCAN, start);
    return cursor;
  }

  /**
   * Returns a cursor over every entry, under any strategy. The order is the store's own and stays
   * the same for its life, so {@link Cursor#seek} can resume a scan. The caller must close it.
   */
  public final Cursor scanUnordered() {
    long start = counters.start();
    Cursor cursor = wrap(tree.reads.scanUnordered(view));
    finish(Operation.SCAN, start);
    return cursor;
  }
}
