package dev.tegula.internal.view;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The open snapshots. The monitor guards them, and a snapshot reads its sequence number under it,
 * so one that a merge did not see in the list is later than all that the merge reads.
 */
public final class Snapshots {
  /** One snapshot's claim on the versions that it sees. */
  public final class Hold {
    final long sequence;
    volatile boolean released;

    private Hold(long sequence) {
      this.sequence = sequence;
    }

    public void release() {
      synchronized (Snapshots.this) {
        released = true;
        releases += holds.remove(this) ? 1 : 0;
      }
    }
  }

  /** In order of taking, and so of sequence number. */
  private final Set<Hold> holds = new LinkedHashSet<>();

  private final LongSupplier visible;
  private long releases;

  public Snapshots(LongSupplier visible) {
    this.visible = visible;
  }

  public synchronized Hold take() {
    Hold hold = new Hold(visible.getAsLong());
    holds.add(hold);
    return hold;
  }

  /** Returns the distinct sequence numbers held, ascending. */
  public synchronized long[] sequences() {
    return holds.stream().mapToLong(hold -> hold.sequence).distinct().toArray();
  }

  /** Returns how many snapshots have ever been released. */
  public synchronized long released() {
    return releases;
  }

  public synchronized int count() {
    return holds.size();
  }
}
