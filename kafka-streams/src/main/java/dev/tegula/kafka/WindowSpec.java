package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;

/** The parameters of a window store. */
record WindowSpec(Retention retention, long size, boolean duplicates, Emission emission) {
  /**
   * When the store's processor emits results. With {@code ON_CLOSE_UNCACHED}, as for sliding
   * windows, there is never a record cache in front of the store.
   */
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
   * Returns whether to index windows by time, which emitting them on close calls for. A record
   * cache rules that out: it merges its entries with the store's in key order, and would return
   * some twice.
   */
  boolean isListedByTime(StoreConfig config) {
    return emission == Emission.ON_CLOSE_UNCACHED
        || (emission == Emission.ON_CLOSE && !config.cached());
  }

  /**
   * Returns the greatest age at which a window can be read. Emitting on close needs one more
   * millisecond, to read the window as it closes.
   */
  long maxReadableAge() {
    return emission == Emission.ON_UPDATE ? retention.millis() - 1 : retention.millis();
  }
}
