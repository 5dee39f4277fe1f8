package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;

/**
 * How a volume uses its zones.
 *
 * @param mixed whether tables of all levels share zones
 * @param freePercent the share of zones that cleaning keeps empty, beyond what writers need at once
 * @param cacheBytes the direct memory for reads that are not mapped
 */
public record Tuning(boolean mixed, Cleaning cleaning, int freePercent, long cacheBytes) {
  /** Returns the kind of zone that a new file goes to. */
  Placement lane(Placement placement) {
    return mixed && !Lanes.isStream(placement) ? new Placement.Table(0) : placement;
  }
}
