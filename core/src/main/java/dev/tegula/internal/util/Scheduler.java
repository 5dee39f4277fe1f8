package dev.tegula.internal.util;

import java.time.Duration;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/**
 * Time and threads, as the engine sees them. A test can put all background work on its own thread,
 * in an order drawn from a seed.
 */
public interface Scheduler extends AutoCloseable {
  /** Runs the task soon, but never within this call. */
  void execute(Runnable task);

  /** Like {@link #execute}, for a task that may take minutes and must not delay short ones. */
  default void executeLong(Runnable task) {
    execute(task);
  }

  /** Runs the task after a delay, unless the scheduler is closed first. */
  void executeLater(Runnable task, Duration delay);

  /** Awaits a condition that background work signals. It may return early, so callers loop. */
  void await(Lock lock, Condition changed);

  /** Returns a monotonic time in nanoseconds. */
  long nanoTime();

  /** Waits for the tasks that have begun, and drops the rest. */
  @Override
  void close();
}
