package dev.tegula.internal.io;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;

/**
 * Notices when a store's files do not fit in the page cache. A page fault triggers readahead, which
 * makes a random read ten times the work of a positional one and evicts useful pages. Java 17 has
 * no {@code madvise} to turn that off. So some random reads are timed, and while over about 1% are
 * slow, all use positional reads.
 *
 * <p>Readers share the score without a lock, since a lost update only delays a change.
 */
public final class PageFaultDetector {
  /** Never reports a cold cache. */
  public static final PageFaultDetector NONE = new PageFaultDetector(() -> 0);

  private static final long UNTIMED = Long.MIN_VALUE;
  private static final int TIME_EVERY = 32;

  /** A positional read that takes longer went to the device. */
  private static final long SLOW_READ_NANOS = 50_000;

  /**
   * The limit for a mapped read. It is higher, since a minor fault can take as long as a device
   * read. A major fault, with its readahead, takes longer still.
   */
  private static final long SLOW_FAULT_NANOS = 200_000;

  private static final int SLOW_POINTS = 100;
  private static final int COLD_SCORE = 4 * SLOW_POINTS;
  private static final int MAX_SCORE = 10 * SLOW_POINTS;

  private final LongSupplier nanoTime;
  private int score;
  private boolean cold;

  public PageFaultDetector(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Returns whether random reads should avoid mappings. */
  public boolean isCold() {
    return cold;
  }

  /** Starts a random read, and returns what to pass to {@link #end}. */
  public long begin() {
    return score > 0 || ThreadLocalRandom.current().nextInt(TIME_EVERY) == 0
        ? nanoTime.getAsLong()
        : UNTIMED;
  }

  public void end(long start, long bytes) {
    if (start != UNTIMED) {
      long limit = (cold ? SLOW_READ_NANOS : SLOW_FAULT_NANOS) + 2 * bytes;
      boolean slow = nanoTime.getAsLong() - start > limit;
      int next = slow ? Math.min(MAX_SCORE, score + SLOW_POINTS) : Math.max(0, score - 1);
      if (next != score) {
        score = next;
        cold = next >= COLD_SCORE || (cold && next > 0);
      }
    }
  }
}
