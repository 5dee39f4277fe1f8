package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/** How far behind stream time a window or session may fall and still be kept. */
record Retention(long millis) {
  private static final long MIN_INTERVAL = 60_000;

  static Retention of(Duration retention) {
    checkArgument(!retention.isNegative(), "The retention %s is negative.", retention);
    return new Retention(retention.toMillis());
  }

  /**
   * Returns the time span of a segment. The formula is Kafka's own, so that both stores keep the
   * same records.
   */
  long interval() {
    return Math.max(millis / 2, MIN_INTERVAL);
  }
}
