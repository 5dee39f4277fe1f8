package dev.tegula.internal.schedule;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pauses merges during a flush when {@code flush.threads} is 0, which imitates LevelDB's single
 * background thread. One such flush runs at a time, and any thread may wait for it.
 */
public final class FlushPause {
  /**
   * The flush may itself be waiting for a zone that a merge holds, so merges go on after this long.
   */
  private static final long LONGEST = Duration.ofSeconds(2).toNanos();

  private record Pause(long deadline) {}

  private final JobScheduler scheduler;
  private volatile @Nullable Pause current;

  FlushPause(JobScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Runs a flush, within a job. The end of that job wakes the merges. */
  public void during(Runnable flush) {
    try {
      current = new Pause(scheduler.nanoTime() + LONGEST);
      flush.run();
    } finally {
      current = null;
    }
  }

  /** Waits for the flush that is running, if there is one. */
  void await() {
    Pause pause = current;
    long left = pause == null ? 0 : pause.deadline - scheduler.nanoTime();
    if (left > 0) {
      scheduler.pause(left, () -> !Objects.equals(current, pause), () -> {});
    }
  }
}
