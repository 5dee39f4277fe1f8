package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import java.util.Optional;

/**
 * Finds a writer a zone. One that would take the last few empty ones must first clean, or wait for
 * whoever is cleaning, so there is no thread to fall behind.
 */
final class Allocator {
  /** One empty zone is for cleaning, and one for the manifest, without which nothing is freed. */
  static final int RESERVE = 2;

  private final Plots plots;
  private final Resets resets;
  private final Cleaner cleaner;
  private final int floor;

  Allocator(Plots plots, Resets resets, Cleaner cleaner, Tuning tuning) {
    this.plots = plots;
    this.resets = resets;
    this.cleaner = cleaner;
    this.floor = (int) ((long) plots.count() * tuning.freePercent() / 100);
  }

  /**
   * Returns a leased plot with room for a block or more. The caller must hold no other.
   *
   * @throws StoreFullException if there is none, and cleaning can make none
   */
  Plot lease(Placement lane) {
    int reserve = lane instanceof Placement.Manifest ? RESERVE - 1 : RESERVE;
    while (true) {
      int since = plots.now();
      if (plots.empties() == 0) {
        cleaner.cleanUntil(1); // What room is left may be all that cleaning has to work with.
      }
      Optional<Plot> own = plots.leaseWriting(lane).or(() -> shareIfScarce(lane));
      if (own.isPresent()) {
        return own.get();
      }
      cleaner.cleanUntil(Math.max(reserve, floor) + 1);
      resets.finishClosed();
      Optional<Plot> plot = plots.leaseAny(lane, reserve);
      if (plot.isPresent()) {
        return plot.get();
      }
      if (!plots.awaitRelease(since)) {
        return plots.borrow(lane, any -> true).orElseThrow(cleaner::full);
      }
    }
  }

  /** A zone to itself is not worth cleaning for, while others have room. */
  private Optional<Plot> shareIfScarce(Placement lane) {
    return !Lanes.isGroup(lane) || plots.empties() > Math.max(RESERVE, floor)
        ? Optional.empty()
        : plots.borrow(lane, plot -> !Lanes.isStream(plot.lane));
  }
}
