package dev.tegula;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.Snapshots;
import java.lang.ref.Reference;

/**
 * A store as it was at one moment, in which nothing expires. It is thread-safe, and its cursors may
 * outlive it.
 *
 * <p>It costs no memory, but until it is closed compaction keeps the versions that it sees.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws has no more use for it.
public final class Snapshot extends StoreReader implements AutoCloseable {
  private final LeakDetector.Watch watch;

  Snapshot(Engine engine, Snapshots.Hold hold) {
    super(engine, hold);
    watch = engine.leaks().watch(this, "snapshot", hold::release);
  }

  /** Lets go of the versions. Later reads throw {@link IllegalStateException}. */
  @Override
  public void close() {
    watch.close();
    Reference.reachabilityFence(this);
  }
}
