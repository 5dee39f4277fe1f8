package dev.tegula.internal.background;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One kind of background job: how many are running, and whether they are failing. Guarded by {@link
 * JobScheduler}'s lock.
 */
final class JobQueue {
  private static final long FIRST_PAUSE = Duration.ofMillis(50).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(2).toNanos();

  final String name;
  final boolean isLong;
  int running;

  private @Nullable Throwable failure;
  private boolean paused;
  private long resumeAt;
  private long nextPause = FIRST_PAUSE;

  JobQueue(String name, boolean isLong) {
    this.isLong = isLong;
    this.name = name;
  }

  boolean hasRoom(int limit) {
    return running < limit && !paused;
  }

  @Nullable Throwable failure() {
    return failure;
  }

  /** Records a failure, and returns for how many nanoseconds the lane now pauses. */
  long fail(Throwable cause, long now) {
    long pause = nextPause;
    failure = cause;
    paused = true;
    resumeAt = now + pause;
    nextPause = Math.min(2 * pause, LONGEST_PAUSE);
    return pause;
  }

  void resumeIfDue(long now) {
    paused &= now - resumeAt < 0;
  }

  void resume() {
    paused = false;
  }

  /** Forgets any failure, unless it has yet to be tried again. */
  void succeed() {
    if (!paused) {
      failure = null;
      nextPause = FIRST_PAUSE;
    }
  }
}
