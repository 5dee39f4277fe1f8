package dev.tegula.internal.config;

/**
 * The sizes that decide whether a value is stored in a table or in a blob file. A fixed threshold
 * makes both bounds equal. A value between the bounds is placed by whether its keyspace is mostly
 * written or mostly scanned.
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
