package dev.tegula.internal.read;

import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.version.Version;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The open snapshots. The monitor guards them, and a snapshot reads its sequence number and time
 * under it. So a snapshot that a compaction did not find here is newer than all of its inputs.
 */
public final class Snapshots {
  /** One snapshot's claim on the versions that it sees. */
  public final class Hold {
    final long sequence = visible();
    final long time = clock.millis();
    volatile boolean released;

    /** Whether some keyspace keeps a read state for it. */
    volatile boolean retains;

    private List<Runnable> onRelease = List.of();

    private Hold() {}

    /** Notes that a read state is kept for it. The caller holds the monitor. */
    void retain(Runnable afterRelease) {
      onRelease = Stream.concat(onRelease.stream(), Stream.of(afterRelease)).toList();
      retains = true;
    }

    public long sequence() {
      return sequence;
    }

    public boolean isReleased() {
      return released;
    }

    public void release() {
      synchronized (Snapshots.this) {
        released = true;
        releases += holds.remove(this) ? 1 : 0;
      }
      onRelease.forEach(Runnable::run);
    }
  }

  public final InstantSource clock;

  /** Oldest first. */
  private final Set<Hold> holds = new LinkedHashSet<>();

  private final LongSupplier visible;
  private long releases;

  public Snapshots(LongSupplier visible, InstantSource clock) {

    this.visible = visible;
    this.clock = clock;
  }

  /** Returns the number of the last write that readers may see. */
  public long visible() {
    return visible.getAsLong();
  }

  public synchronized Hold take() {
    Hold hold = new Hold();
    holds.add(hold);
    return hold;
  }

  synchronized void whileNoneIsTaken(Consumer<Set<Hold>> work) {
    work.accept(holds);
  }

  /** Returns which entries of a version some reader could still see. */
  public Visibility over(Version version) {
    return over(version.order(), version.ranges(), version.flushed());
  }

  /** Returns the same, given every range tombstone up to sequence number {@code complete}. */
  public synchronized Visibility over(KeyOrder order, RangeTombstones ranges, long complete) {
    long[] sequences = holds.stream().mapToLong(hold -> hold.sequence).distinct().toArray();
    long now = holds.stream().mapToLong(hold -> hold.time).reduce(clock.millis(), Math::min);
    return new Visibility(order, sequences, now, ranges, complete);
  }

  /** Returns the last write that every reader sees. */
  public synchronized long oldest() {
    return holds.isEmpty() ? Long.MAX_VALUE : holds.iterator().next().sequence;
  }

  public synchronized Set<Long> sequences() {
    return holds.stream().map(hold -> hold.sequence).collect(Collectors.toSet());
  }

  /** Returns how many snapshots have ever been released. */
  public synchronized long released() {
    return releases;
  }

  public synchronized int count() {
    return holds.size();
  }
}
