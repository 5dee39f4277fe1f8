package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import java.util.Optional;

/**
 * Allocates zones to writers. A writer that would take one of the last empty zones must first clean
 * zones itself, or wait for the thread that is cleaning. So there is no background cleaner that
 * could fall behind.
 */
final class ZoneAllocator {
  /**
   * The empty zones that ordinary writers may not take. One is for the cleaner's output. The other
   * is for the manifest, since no file can be deleted without a manifest write.
   */
  static final int RESERVE = 2;

  private final ZoneManager zones;
  private final ZoneResetter resetter;
  private final ZoneCleaner cleaner;
  private final int floor;

  ZoneAllocator(
      ZoneManager zones, ZoneResetter resetter, ZoneCleaner cleaner, VolumeOptions options) {
    this.zones = zones;
    this.resetter = resetter;
    this.cleaner = cleaner;
    this.floor = (int) ((long) zones.count() * options.freePercent() / 100);
  }

  /**
   * Leases a zone with room for at least one block. The caller must hold no other lease.
   *
   * @throws StoreFullException if there is no such zone, and cleaning cannot free one
   */
  DataZone lease(Placement lifetime) {
    int reserve = lifetime instanceof Placement.Manifest ? RESERVE - 1 : RESERVE;
    while (true) {
      int since = zones.releaseCount();
      if (zones.emptyCount() == 0) {
        // Clean before writing, since the room in open zones may be all that the cleaner has.
        cleaner.cleanUntil(1);
      }
      Optional<DataZone> own = zones.leaseWriting(lifetime).or(() -> shareIfScarce(lifetime));
      if (own.isPresent()) {
        return own.get();
      }
      cleaner.cleanUntil(Math.max(reserve, floor) + 1);
      resetter.finishClosed();
      Optional<DataZone> zone = zones.leaseAny(lifetime, reserve);
      if (zone.isPresent()) {
        return zone.get();
      }
      if (!zones.awaitRelease(since)) {
        return zones.borrow(lifetime, any -> true).orElseThrow(cleaner::full);
      }
    }
  }

  /**
   * Lets a file that wants its own zone share another, when getting an empty zone would require
   * cleaning.
   */
  private Optional<DataZone> shareIfScarce(Placement lifetime) {
    return !Placements.isGroup(lifetime) || zones.emptyCount() > Math.max(RESERVE, floor)
        ? Optional.empty()
        : zones.borrow(lifetime, zone -> !Placements.isFramed(zone.lifetime));
  }
}
