package dev.tegula;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.Snapshots;
import java.lang.ref.Reference;

/**
 * A point-in-time view of a store. Its clock stands still, so no more keys expire in it. It is
 * thread-safe, and its cursors may outlive it.
 *
 * <p>It costs no memory, but until it is closed compaction keeps the versions that it sees.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws needs no fence.
public final class Snapshot extends StoreReader implements AutoCloseable {
  private final LeakDetector.Watch watch;

  Snapshot(Engine engine, Snapshots.Hold hold) {
    super(engine, hold);
    watch = engine.leaks.watch(this, "snapshot", hold::release);
  }

  /** Releases the snapshot. Later reads throw {@link IllegalStateException}. */
  @Override
  public void close() {
    watch.close();
    Reference.reachabilityFence(this);
  }
}
