package dev.tegula.internal.config;

import dev.tegula.spi.Shape;
import dev.tegula.spi.Zones;
import java.util.Map;

/** Scales sizes down for a small device, where one compaction would otherwise not fit. */
final class ZoneSizeLimits {
  /** A size that someone has chosen may be this many times its ceiling. */
  static final int LEEWAY = 4;

  private static final long MIN_SIZE = 4 << 10;

  private ZoneSizeLimits() {}

  /** Returns the largest default for each option key. */
  static Map<String, Long> ceilings(Zones zones) {
    long unit = Math.max(MIN_SIZE, zones.capacity() / 256 / MIN_SIZE * MIN_SIZE);
    return Map.ofEntries(
        Map.entry(OptionKeys.MEMTABLE_SIZE.key(), unit),
        Map.entry(Shape.TABLE_SIZE.key(), unit),
        Map.entry(Shape.LEVEL_BASE.key(), 4 * unit),
        Map.entry(OptionKeys.VALUES_SEGMENT.key(), 4 * unit));
  }
}
