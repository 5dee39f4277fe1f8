package dev.tegula.internal.schedule;

import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import java.util.function.BooleanSupplier;

/**
 * How much of one kind of job may still run once the store is closing. A program that opens the
 * store, writes a little and closes it would otherwise never get its tiny files merged. The
 * scheduler's pass owns it.
 */
public final class ClosingBudget {
  private static final long MAX_BYTES = 16 << 20;
  private static final int MAX_JOBS = 16;

  private final JobScheduler scheduler;
  private final long total;
  private long left;

  public ClosingBudget(JobScheduler scheduler, Settings settings) {
    this.scheduler = scheduler;
    this.total = Math.min(MAX_BYTES, settings.get(Shape.TABLE_SIZE) / 2);
    this.left = total;
  }

  /**
   * Returns whether a job that reads this much may start, and charges it if the store is closing.
   */
  public boolean tryStart(long bytes) {
    if (!scheduler.isClosing()) {
      return true;
    }
    left -= Math.max(bytes, total / MAX_JOBS + 1);
    return left >= 0;
  }

  /** Returns what tells a job that reads this much to stop. Any thread may ask it. */
  public BooleanSupplier cancellation(long bytes) {
    return bytes <= total ? () -> false : scheduler::isClosing;
  }
}
