package dev.tegula.internal.util;

import static java.lang.System.Logger.Level.DEBUG;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A timer for one task, with at most one run pending. Thread-safe. */
public final class Alarm {
  private final Scheduler scheduler;
  private final Runnable task;
  private final AtomicBoolean pending = new AtomicBoolean();

  public Alarm(Scheduler scheduler, Runnable task) {
    this.scheduler = scheduler;
    this.task = task;
  }

  /** Runs the task after a delay, unless a run is already pending or no timer can be started. */
  public void schedule(long delayNanos) {
    if (!pending.get() && pending.compareAndSet(false, true)) {
      try {
        scheduler.executeLater(this::fire, Duration.ofNanos(delayNanos));
      } catch (RuntimeException | Error e) {
        pending.set(false);
        Diagnostics.log(DEBUG, "Could not start a timer. The next event tries again.", e);
      }
    }
  }

  private void fire() {
    pending.set(false);
    task.run();
  }
}
