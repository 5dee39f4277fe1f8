package dev.tegula.internal.compaction;

import dev.tegula.StoreFullException;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the compactions that ran out of space, so that they are not tried again until they have
 * a better chance. Meanwhile only plans that are sure to fit may run, and rewrites of single files.
 * The picker owns this.
 */
final class SpaceShortage {
  /**
   * The pause after a compaction failed although the storage reported enough room, as under a
   * quota.
   */
  private static final long PAUSE = Duration.ofSeconds(10).toNanos();

  private final SpaceManager space;
  private final LongSupplier nanoTime;
  private final Set<Long> tried = new HashSet<>();
  private @Nullable StoreFullException cause;
  private long smallestFailed;
  private long room;
  private long settled;
  private long since;

  SpaceShortage(SpaceManager space, LongSupplier nanoTime) {
    this.space = space;
    this.nanoTime = nanoTime;
  }

  /** Notes a failure. {@code lastSettled} is the last flushed write that every reader sees. */
  void add(Plan plan, StoreFullException failure, long lastSettled) {
    long size = Compaction.outputSize(plan);
    smallestFailed = cause == null ? size : Math.min(smallestFailed, size);
    cause = failure;
    room = Math.max(0, space.roomForJobs());
    settled = lastSettled;
    since = nanoTime.getAsLong();
    if (plan.inputs().stream().mapToLong(Run::file).distinct().count() == 1) {
      plan.inputs().forEach(run -> tried.add(run.id()));
    }
    space.noteShortage(false);
  }

  /** Ends the shortage if there is more room. Returns whether the shortage continues. */
  boolean lasts(long lastSettled) {
    if (cause != null) {
      boolean unexplained = room >= smallestFailed && nanoTime.getAsLong() - since >= PAUSE;
      if (space.roomForJobs() > room + room / 8 || unexplained) {
        end();
      } else if (lastSettled != settled) {
        tried.clear(); // More of each file may be dead now.
        settled = lastSettled;
      }
    }
    return cause != null;
  }

  boolean isActive() {
    return cause != null;
  }

  void end() {
    cause = null;
    tried.clear();
  }

  /** Returns why a plan may not run now, if it may not. */
  Optional<StoreFullException> refusal(Plan plan) {
    long size = Compaction.outputSize(plan);
    return Optional.ofNullable(cause)
        .filter(failure -> size >= smallestFailed || size > Math.max(0, space.roomForJobs()));
  }

  /** Returns whether rewriting a run's file has failed. */
  boolean hasTried(Run run) {
    return tried.contains(run.id());
  }
}
