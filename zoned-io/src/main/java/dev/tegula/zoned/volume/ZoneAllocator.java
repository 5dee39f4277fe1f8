package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import java.util.Optional;

/**
 * Finds a writer a zone. One that would take the last few empty ones must first clean, or wait for
 * whoever is cleaning, so there is no thread to fall behind.
 */
final class ZoneAllocator {
  /** One empty zone is for cleaning, and one for the manifest, without which nothing is freed. */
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
   * Returns a leased plot with room for a block or more. The caller must hold no other.
   *
   * @throws StoreFullException if there is none, and cleaning can make none
   */
  DataZone lease(Placement lifetime) {
    int reserve = lifetime instanceof Placement.Manifest ? RESERVE - 1 : RESERVE;
    while (true) {
      int since = zones.releaseCount();
      if (zones.emptyCount() == 0) {
        cleaner.cleanUntil(1); // What room is left may be all that cleaning has to work with.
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

  /** A zone to itself is not worth cleaning for, while others have room. */
  private Optional<DataZone> shareIfScarce(Placement lifetime) {
    return !Placements.isGroup(lifetime) || zones.emptyCount() > Math.max(RESERVE, floor)
        ? Optional.empty()
        : zones.borrow(lifetime, zone -> !Placements.isFramed(zone.lifetime));
  }
}
