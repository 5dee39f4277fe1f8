package dev.tegula.internal.schedule;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many jobs of one kind run at once, over all keyspaces. Queues that have to wait for
 * the limit are served round-robin, one job each. The scheduler's pass owns it.
 */
public final class JobLimit {
  private final int max;
  private final Set<JobQueue> waiting = new LinkedHashSet<>();
  private @Nullable JobQueue served;
  private int running;

  JobLimit(int max) {
    this.max = max;
  }

  /** Returns whether a queue may start a job now. If not, its dispatcher runs again when it may. */
  boolean admits(JobQueue queue) {
    boolean admitted = running < max && (waiting.isEmpty() || queue == served);
    if (!admitted) {
      waiting.add(queue);
    }
    return admitted;
  }

  boolean isWaiting(JobQueue queue) {
    return waiting.contains(queue);
  }

  void started() {
    running++;
    served = null;
  }

  void ended() {
    running--;
  }

  void serveWaiting(long now) {
    while (running < max && !waiting.isEmpty()) {
      JobQueue next = waiting.iterator().next();
      waiting.remove(next);
      served = next;
      next.woken = true;
      next.dispatch(now);
    }
    served = null;
  }
}
