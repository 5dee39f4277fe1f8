package dev.tegula.internal.commit;

import dev.tegula.Stats;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.threads.Scheduler;

/** Counts and times the waits of writers. */
public record StallClock(Scheduler scheduler, Counters counters) {
  void during(Stats.Stall reason, Runnable wait) {
    counters.stalls.add(reason, 1);
    long start = scheduler.nanoTime();
    try {
      wait.run();
    } finally {
      counters.stallNanos.add(reason, scheduler.nanoTime() - start);
    }
  }
}
