package dev.tegula;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.ReadView;
import dev.tegula.internal.read.Snapshots;
import java.lang.ref.Reference;

/**
 * A point-in-time view of a store, with all its keyspaces. Expiry is judged at the moment it was
 * taken, so keys do not expire while it is open. It is thread-safe, and its cursors may outlive it.
 *
 * <p>It costs no memory, but until it is closed compaction keeps the versions that it sees. If a
 * {@link CompactionFilter} drops entries meanwhile, it keeps that keyspace's files and memtables,
 * as a cursor does.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws needs no fence.
public final class Snapshot extends StoreReader implements AutoCloseable {
  private final LeakDetector.Watch watch;

  Snapshot(Engine engine, LsmTree tree, Snapshots.Hold hold) {
    super(engine, tree, ReadView.of(hold));
    watch = engine.leaks.watch(this, "snapshot", hold::release);
  }

  /**
   * Returns a reader of another keyspace as of this snapshot, valid until the snapshot is closed. A
   * keyspace that was created after the snapshot reads as empty.
   *
   * @throws IllegalArgumentException if the keyspace belongs to another store
   */
  public StoreReader in(Keyspace keyspace) {
    return viewOf(keyspace);
  }

  private StoreReader viewOf(StoreReader keyspace) {
    Arguments.requireOf(engine, keyspace);
    return new View(this, keyspace.tree);
  }

  /** Returns a reader of a typed view's keyspace at the same moment. */
  public <K, V> TypedReader<K, V> in(TypedStore<K, V> typed) {
    return new TypedReader<>(
        viewOf(Arguments.present(typed, "typed").writer), typed.keys, typed.values);
  }

  /** One keyspace of a snapshot. */
  static final class View extends StoreReader {
    /** The leak detector must not release a snapshot that a view still uses. */
    @SuppressWarnings("UnusedVariable")
    private final Snapshot owner;

    View(Snapshot owner, LsmTree tree) {
      super(owner.engine, tree, owner.view);
      this.owner = owner;
    }
  }

  /** Releases the snapshot. Later reads throw {@link IllegalStateException}. */
  @Override
  public void close() {
    watch.close();
    Reference.reachabilityFence(this);
  }
}
