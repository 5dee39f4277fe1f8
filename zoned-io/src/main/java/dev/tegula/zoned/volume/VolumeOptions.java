package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.zoned.device.ZoneDevice;

/**
 * The options that control how a volume uses its zones.
 *
 * @param mixed whether tables of all levels share zones
 * @param freePercent the percentage of zones that cleaning keeps empty, where that exceeds the
 *     writers' reserve
 * @param cacheBytes the direct memory for caching reads that are not mapped
 */
public record VolumeOptions(
    boolean mixed, CleaningPolicy cleaning, int freePercent, long cacheBytes) {
  /**
   * Returns the lifetime class of the zones that a file goes to. A file with its own zone would
   * keep that zone active until it is deleted, so groups are ignored on a device that limits active
   * zones.
   */
  Placement lifetime(Placement placement, int maxActive) {
    if (!mixed && maxActive != ZoneDevice.UNLIMITED && placement instanceof Placement.Table table) {
      return new Placement.Table(table.level());
    }
    return mixed && !Placements.isFramed(placement) ? new Placement.Table(0) : placement;
  }
}
