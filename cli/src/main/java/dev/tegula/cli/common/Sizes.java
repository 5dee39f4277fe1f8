package dev.tegula.cli.common;

import java.util.Locale;

/** Formats byte counts for display. */
public final class Sizes {
  private Sizes() {}

  /** Returns a size in binary units, such as {@code 1.5 MiB}. */
  public static String format(long bytes) {
    int power = bytes < 1024 ? 0 : (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT,
            "%.1f %ciB",
            Math.scalb((double) bytes, -10 * power),
            "KMGTPE".charAt(power - 1));
  }
}
