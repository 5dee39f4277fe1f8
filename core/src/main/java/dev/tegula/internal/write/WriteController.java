package dev.tegula.internal.write;

import com.google.common.primitives.Doubles;
import dev.tegula.Stats.Stall;
import dev.tegula.StoreStalledException;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.schedule.JobScheduler;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Slows and stalls writers, counts and times their stalls, and enforces {@code write.timeout}.
 *
 * <p>It belongs to the holder of the commit lock, which is the only writer that stalls here. The
 * others queue for that lock, and call {@link #now} and {@link #check} for their own deadlines.
 */
public final class WriteController {
  /** The start of a call that has no deadline. */
  static final long UNTIMED = Long.MIN_VALUE;

  /** A pause shorter than this is saved up, since waking takes a good part of it. */
  private static final long MIN_PAUSE = Duration.ofMillis(1).toNanos();

  private static final long MAX_PAUSE = Duration.ofMillis(40).toNanos();

  private final JobScheduler scheduler;
  private final String location;
  private final Counters counters;
  private final long timeout;
  private volatile @Nullable Stall current;
  private long start = UNTIMED;

  /** When {@link #pace} last returned, and the pause that has been saved up since. */
  private long pacedAt;

  private double owed;

  /**
   * The shortest recent interval between two calls of {@link #pace}, which estimates the time that
   * the writing itself takes.
   */
  private double stepNanos = MAX_PAUSE;

  /** Takes how long a write may wait, or zero for ever. */
  public WriteController(
      JobScheduler scheduler, String location, Counters counters, Duration timeout) {
    this.scheduler = scheduler;
    this.location = location;
    this.counters = counters;
    this.timeout = timeout.toNanos();
    this.pacedAt = scheduler.nanoTime();
  }

  /** Returns the time to record as the start of a write. */
  long now() {
    return timeout == 0 ? UNTIMED : scheduler.nanoTime();
  }

  long nanoTime() {
    return scheduler.nanoTime();
  }

  /** Returns how long a write may wait. */
  long patience() {
    return timeout == 0 ? Long.MAX_VALUE : timeout;
  }

  /** Sets the start of the call that now has the lock. */
  void begin(long callStart) {
    start = callStart;
  }

  /** Throws if writes are stalled, and one that began at {@code callStart} is past its deadline. */
  void check(long callStart) {
    Stall reason = current;
    if (reason != null && callStart != UNTIMED && now() - callStart >= timeout) {
      throw new StoreStalledException(
          reason,
          "A write to %s was not applied, since it stalled on %s for longer than write.timeout. Try it again later, or raise write.timeout."
              .formatted(location, reason.name().toLowerCase(Locale.ROOT)));
    }
  }

  /** Wraps a condition so that it throws if it is still false at the deadline. */
  BooleanSupplier inTime(BooleanSupplier done) {
    return () -> {
      if (done.getAsBoolean()) {
        return true;
      }
      check(start);
      return false;
    };
  }

  /**
   * Pauses so that writers spend a share of their time waiting. Call it whenever a fixed amount has
   * been written. A writer that is slow of its own accord has paused already, and is not held up.
   */
  void pace(Stall reason, double share) {
    double elapsed = (double) (nanoTime() - pacedAt);
    stepNanos = Math.min(elapsed, stepNanos * 1.05 + 1);
    double allowed = share >= 1 ? Double.MAX_VALUE : stepNanos / (1 - share);
    owed =
        share > 0
            ? Doubles.constrainToRange(
                owed + allowed - elapsed, 0, (double) Math.min(MAX_PAUSE, patience()))
            : 0;
    if (owed >= MIN_PAUSE) {
      during(reason, () -> scheduler.pause((long) owed));
      owed = 0;
    }
    pacedAt = nanoTime();
  }

  void until(Stall reason, BooleanSupplier done) {
    if (!done.getAsBoolean()) {
      during(reason, () -> scheduler.await(inTime(done)));
    }
  }

  void during(Stall reason, Runnable wait) {
    counters.stalls.add(reason, 1);
    long began = scheduler.nanoTime();
    current = reason;
    try {
      counters.events.stall(reason, wait);
    } finally {
      current = null;
      counters.stallNanos.add(reason, scheduler.nanoTime() - began);
    }
  }
}
