package dev.tegula.internal.io;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;

/**
 * Notices when a store's files do not fit in the page cache. A fault on a mapping reads far around
 * the page, which for a random read is ten times the work of reading by position, and drives out
 * what is useful. Java 17 cannot tell the kernel so. So some random reads are timed, and while more
 * than about one in a hundred is slow, they all go by position.
 *
 * <p>Readers share the score without a lock, since a lost update only delays a change.
 */
public final class PageFaultDetector {
  /** For readers that are not to adapt. */
  public static final PageFaultDetector NONE = new PageFaultDetector(() -> 0);

  private static final long UNTIMED = Long.MIN_VALUE;
  private static final int TIME_EVERY = 32;

  /** A read by position that takes longer went to the device. */
  private static final long SLOW_READ_NANOS = 50_000;

  /**
   * Mapping pages that are cached can take that long too, but reading around a fault far longer.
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
