package dev.tegula.internal.read;

import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.version.Version;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The open snapshots, in stripes so that threads seldom share a monitor. A snapshot reads its
 * sequence number and time under the monitor of its stripe. So a snapshot that a compaction did not
 * find here is newer than all of its inputs.
 */
public final class Snapshots {
  private static final int STRIPES = 16;

  /** One snapshot's claim on the versions that it sees. */
  public final class Hold {
    final long sequence = visible();
    final long time = clock.millis();
    volatile boolean released;

    /** Whether some keyspace keeps a read state for it. */
    volatile boolean retains;

    private List<Runnable> onRelease = List.of();

    private final Set<Hold> stripe;

    private Hold(Set<Hold> stripe) {
      this.stripe = stripe;
    }

    /** Notes that a read state is kept for it. The caller holds every stripe's monitor. */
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
      synchronized (stripe) {
        released = true;
        releases.add(stripe.remove(this) ? 1 : 0);
      }
      onRelease.forEach(Runnable::run);
    }
  }

  public final InstantSource clock;

  private final List<Set<Hold>> stripes =
      Stream.<Set<Hold>>generate(LinkedHashSet::new).limit(STRIPES).toList();

  private final LongSupplier visible;
  private final LongAdder releases = new LongAdder();

  public Snapshots(LongSupplier visible, InstantSource clock) {

    this.visible = visible;
    this.clock = clock;
  }

  /** Returns the number of the last write that readers may see. */
  public long visible() {
    return visible.getAsLong();
  }

  public Hold take() {
    Set<Hold> stripe = stripes.get((int) (Thread.currentThread().getId() & (STRIPES - 1)));
    synchronized (stripe) {
      Hold hold = new Hold(stripe);
      stripe.add(hold);
      return hold;
    }
  }

  /** Returns the snapshots that have been open throughout the call, and perhaps others. */
  private List<Hold> holds() {
    List<Hold> all = new ArrayList<>();
    for (Set<Hold> stripe : stripes) {
      synchronized (stripe) {
        all.addAll(stripe);
      }
    }
    return all;
  }

  /** Runs work on the open snapshots, while none can be taken or released. */
  public void whileNoneIsTaken(Consumer<List<Hold>> work) {
    withStripesFrom(0, () -> work.accept(holds()));
  }

  private void withStripesFrom(int first, Runnable work) {
    if (first == STRIPES) {
      work.run();
      return;
    }
    synchronized (stripes.get(first)) {
      withStripesFrom(first + 1, work);
    }
  }

  /** Returns which entries of a version some reader could still see. */
  public Visibility over(Version version) {
    return over(version.order(), version.ranges(), version.flushed());
  }

  /**
   * Like {@link #over(Version)}, given every range tombstone up to sequence number {@code
   * complete}.
   */
  public Visibility over(KeyOrder order, RangeTombstones ranges, long complete) {
    long start = clock.millis(); // Read first, so that a snapshot which is missed has a later time.
    List<Hold> holds = holds();
    long[] sequences =
        holds.stream().mapToLong(hold -> hold.sequence).sorted().distinct().toArray();
    long now = holds.stream().mapToLong(hold -> hold.time).reduce(start, Math::min);
    return new Visibility(order, sequences, now, ranges, complete);
  }

  /** Returns the last write that every reader sees. */
  public long oldest() {
    return holds().stream().mapToLong(hold -> hold.sequence).reduce(Long.MAX_VALUE, Math::min);
  }

  public Set<Long> sequences() {
    return holds().stream().map(hold -> hold.sequence).collect(Collectors.toSet());
  }

  /** Returns how many snapshots have ever been released. */
  public long released() {
    return releases.sum();
  }

  public int count() {
    return holds().size();
  }
}
