package dev.tegula.internal.config;

/**
 * Where values belong, by size. A fixed threshold has one size for both bounds. Between the bounds,
 * it depends on whether a keyspace is mostly written or scanned.
 *
 * @param inlineBelow smaller values are in tables
 * @param separateFrom values of this size and more are blobs. {@code Integer.MAX_VALUE} is never
 */
public record ValueThresholds(int inlineBelow, int separateFrom) {
  private static final int SMALL = 512;
  private static final int LARGE = 4 << 10;

  static ValueThresholds of(String option) {
    return switch (option) {
      case OptionKeys.OFF -> new ValueThresholds(Integer.MAX_VALUE, Integer.MAX_VALUE);
      case OptionKeys.AUTO -> new ValueThresholds(SMALL, LARGE);
      default -> new ValueThresholds(Integer.parseInt(option), Integer.parseInt(option));
    };
  }

  public boolean isFixed() {
    return inlineBelow == separateFrom;
  }
}
