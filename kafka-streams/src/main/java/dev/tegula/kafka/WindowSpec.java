package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/** What shapes a window store. */
record WindowSpec(Retention retention, long size, boolean duplicates, Emission emission) {
  /** When results leave the store's processor, and whether a record cache may stand in between. */
  enum Emission {
    ON_UPDATE,
    ON_CLOSE,
    ON_CLOSE_UNCACHED
  }

  static WindowSpec of(Duration retention, Duration size, boolean duplicates, Emission emission) {
    checkArgument(!size.isNegative(), "The window size %s is negative.", size);
    checkArgument(
        size.compareTo(retention) <= 0,
        "The retention %s is less than the window size %s.",
        retention,
        size);
    return new WindowSpec(Retention.of(retention), size.toMillis(), duplicates, emission);
  }

  /**
   * Returns whether windows are to be listed by time, as closing them calls for. A record cache
   * rules that out: it merges its entries with the store's by key, and would show some twice.
   */
  boolean isListedByTime(StoreConfig config) {
    return emission == Emission.ON_CLOSE_UNCACHED
        || (emission == Emission.ON_CLOSE && !config.cached());
  }

  /** Returns the greatest age at which a window can be read. One that closes gets a last look. */
  long maxReadableAge() {
    return emission == Emission.ON_UPDATE ? retention.millis() - 1 : retention.millis();
  }
}
