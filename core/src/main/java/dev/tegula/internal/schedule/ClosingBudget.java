package dev.tegula.internal.schedule;

import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import java.util.function.BooleanSupplier;

/**
 * How much background work may still run once the store is closing. A program that opens the store,
 * writes a little and closes it would otherwise never get its tiny files merged. The scheduler's
 * pass owns it.
 */
public final class ClosingBudget {
  private static final long MAX_BYTES = 16 << 20;
  private static final int MAX_JOBS = 16;

  private final long total;
  private long left;

  public ClosingBudget(Settings settings) {
    this.total = Math.min(MAX_BYTES, settings.get(Shape.TABLE_SIZE) / 2);
    this.left = total;
  }

  /**
   * Returns whether a job that reads this much may start, and charges it if the store is closing.
   */
  public boolean tryStart(JobGroup group, long bytes) {
    if (!group.isClosing()) {
      return true;
    }
    long cost = Math.max(bytes, total / MAX_JOBS + 1);
    boolean affordable = cost <= left;
    left -= affordable ? cost : 0;
    return affordable;
  }

  /**
   * Returns the cancellation check for a job that reads this much. Any thread may call the check.
   */
  public BooleanSupplier cancellation(JobGroup group, long bytes) {
    return bytes <= total ? group::isClosed : group::isClosing;
  }
}
