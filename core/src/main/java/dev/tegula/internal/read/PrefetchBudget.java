package dev.tegula.internal.read;

import dev.tegula.internal.util.Scheduler;
import java.util.concurrent.Semaphore;

/**
 * What a store's scans and gets of many keys share for reading ahead.
 *
 * @param threads a permit for each thread that may read ahead, across all of them
 */
public record PrefetchBudget(Scheduler scheduler, Semaphore threads, boolean enabled) {
  public static PrefetchBudget of(Scheduler scheduler, int threads) {
    return new PrefetchBudget(scheduler, new Semaphore(threads), threads > 0);
  }

  /** Returns whether a read took too long to have come from the page cache. */
  boolean wasSlow(long start, long bytes) {
    return scheduler.nanoTime() - start > 25_000L + bytes;
  }
}
