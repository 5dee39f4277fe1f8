package dev.tegula;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.view.Snapshots;
import org.jspecify.annotations.Nullable;

/**
 * A store as it was at one moment. It is thread-safe.
 *
 * <p>It costs no memory, but until it is closed compaction keeps the versions that it sees.
 */
public final class Snapshot implements AutoCloseable {
  private final Store store;
  private final Snapshots.Hold hold;

  Snapshot(Store store, Snapshots.Hold hold) {
    this.store = store;
    this.hold = hold;
  }

  /** Returns the value that a key had, or null if it had none. */
  public byte @Nullable [] get(byte[] key) {
    return store.get(key, hold);
  }

  /** Returns a cursor over a range, from its first key. It may outlive the snapshot. */
  public Cursor scan(KeyRange range) {
    return store.scan(range, Direction.FORWARD, hold);
  }

  /** Returns a cursor over a range, from its last key. It may outlive the snapshot. */
  public Cursor scanReverse(KeyRange range) {
    return store.scan(range, Direction.REVERSE, hold);
  }

  /** Returns a cursor as {@link Store#scanUnordered} does. It may outlive the snapshot. */
  public Cursor scanUnordered() {
    return store.scanUnordered(hold);
  }

  /** Lets go of the versions. Later reads throw {@link IllegalStateException}. */
  @Override
  public void close() {
    hold.release();
  }
}
