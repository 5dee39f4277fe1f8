package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.zoned.device.ZoneDevice;

/**
 * How a volume uses its zones.
 *
 * @param mixed whether tables of all levels share zones
 * @param freePercent the share of zones that cleaning keeps empty, beyond what writers need at once
 * @param cacheBytes the direct memory for reads that are not mapped
 */
public record VolumeOptions(
    boolean mixed, CleaningPolicy cleaning, int freePercent, long cacheBytes) {
  /** Returns the kind of zone that a file goes to. A group keeps its zone active for its life. */
  Placement lifetime(Placement placement, int maxActive) {
    if (!mixed && maxActive != ZoneDevice.UNLIMITED && placement instanceof Placement.Table table) {
      return new Placement.Table(table.level());
    }
    return mixed && !Placements.isFramed(placement) ? new Placement.Table(0) : placement;
  }
}
