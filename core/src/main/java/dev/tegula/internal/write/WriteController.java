package dev.tegula.internal.write;

import dev.tegula.Stats.Stall;
import dev.tegula.StoreStalledException;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Events;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts and times the waits of writers, and ends them at their deadline. It belongs to whoever
 * holds the {@link CommitPipeline}'s lock, though any thread may ask why that one is waiting.
 */
public final class WriteController {
  /** The start of a call that has no deadline. */
  static final long UNTIMED = Long.MIN_VALUE;

  private final JobScheduler background;
  private final Counters counters;
  private final long timeout;
  private volatile @Nullable Stall current;
  private long start = UNTIMED;

  /** Takes how long a write may wait, or zero for ever. */
  public WriteController(JobScheduler background, Counters counters, Duration timeout) {
    this.background = background;
    this.counters = counters;
    this.timeout = timeout.toNanos();
  }

  /** Returns the start of a write. Any thread may ask. */
  long now() {
    return timeout == 0 ? UNTIMED : background.scheduler().nanoTime();
  }

  /** Sets the start of the call that now has the lock. */
  void begin(long callStart) {
    start = callStart;
  }

  /** Throws if the lock's holder is stalled, and a write that began then is past its deadline. */
  void check(long callStart) {
    Stall reason = current;
    if (reason != null && callStart != UNTIMED && now() - callStart >= timeout) {
      throw new StoreStalledException(
          reason,
          "A write to "
              + background.location()
              + " was not applied, since it stalled on "
              + reason.name().toLowerCase(Locale.ROOT)
              + " for write.timeout. Try it again later.");
    }
  }

  /** Returns a condition that throws, rather than be false past the deadline. */
  BooleanSupplier inTime(BooleanSupplier done) {
    return () -> {
      if (done.getAsBoolean()) {
        return true;
      }
      check(start);
      return false;
    };
  }

  void until(Stall reason, BooleanSupplier done) {
    if (!done.getAsBoolean()) {
      during(reason, () -> background.await(inTime(done)));
    }
  }

  void during(Stall reason, Runnable wait) {
    counters.stalls.add(reason, 1);
    long began = background.scheduler().nanoTime();
    current = reason;
    try {
      Events.stall(background.location(), reason, wait);
    } finally {
      current = null;
      counters.stallNanos.add(reason, background.scheduler().nanoTime() - began);
    }
  }
}
