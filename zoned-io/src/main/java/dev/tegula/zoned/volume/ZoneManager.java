package dev.tegula.zoned.volume;

import static java.util.Objects.requireNonNull;

import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Phaser;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The data zones, each empty or a {@link DataZone}, and who has which.
 *
 * <p>The monitor guards this class, every plot and the {@link FileTable}. It is never held during
 * I/O.
 *
 * <ol>
 *   <li>Only its lessee writes a plot, and a thread holds one lease at most.
 *   <li>The active plots leave the journal its two places under the device's limit, and those of
 *       tables and values leave two more for the log and the manifest.
 * </ol>
 */
final class ZoneManager {
  /** A zone is not worth cleaning for less than this fraction of it. */
  static final int MIN_GARBAGE_DIVISOR = 32;

  /** A zone with less room than this fraction is closed, rather than start a sliver of a table. */
  private static final int MIN_ROOM_DIVISOR = 64;

  /** An idle zone that holds nothing is reset once it has this much, however large it is. */
  private static final long WORTH_RESETTING = 4 << 20;

  final long zoneBytes;
  private final int blockSize;
  private final int maxActive;
  private final NavigableMap<Integer, DataZone> all = new TreeMap<>();

  /** Those that count against the device's limit, oldest first. */
  private final Set<DataZone> open = new LinkedHashSet<>();

  /** Longest empty first, which evens out wear. */
  private final Deque<Integer> empty = new ArrayDeque<>();

  private final Map<Integer, Zone.State> unusable = new HashMap<>();
  private final Phaser releases = new Phaser(1);
  private long live;

  ZoneManager(long zoneBytes, int blockSize, int maxActive) {
    this.zoneBytes = zoneBytes;
    this.blockSize = blockSize;
    this.maxActive = maxActive - 2;
  }

  /** Takes in a zone as it was found. Its lane is settled once its files are known. */
  synchronized void adopt(int index, ZoneReport report) {
    if (report.condition() == Condition.EMPTY) {
      empty.add(index);
    } else {
      DataZone zone = zoneAt(index);
      zone.written = Math.min(report.pointer(), zoneBytes);
      if (report.condition() == Condition.ACTIVE) {
        zone.writing = zone.room() > zoneBytes / MIN_ROOM_DIVISOR;
        open.add(zone);
      }
    }
  }

  /** Returns the plot of a zone that some file names, even if the device says that it is empty. */
  synchronized DataZone zoneAt(int index) {
    if (!all.containsKey(index)) {
      empty.remove(index);
      all.put(index, new DataZone(index, zoneBytes, blockSize, new Placement.Log()));
    }
    return requireNonNull(all.get(index));
  }

  /** Never uses a zone again, though it may still be read. */
  synchronized void exclude(int index, Zone.State state) {
    DataZone zone = all.get(index);
    if (zone != null && unusable.get(index) == null) {
      live -= zone.live;
      zone.writing = false;

      open.remove(zone);
    }
    unusable.put(index, state);
  }

  synchronized void addLive(DataZone zone, long bytes) {
    zone.live += bytes;
    live += unusable.containsKey(zone.index) ? 0 : bytes;
  }

  synchronized long live() {
    return live;
  }

  synchronized int emptyCount() {
    return empty.size();
  }

  /** Returns how many zones can hold data. */
  synchronized int count() {
    return empty.size()
        + all.size()
        - (int) unusable.keySet().stream().filter(all::containsKey).count();
  }

  /** Leases the oldest idle plot of a lane, if there is one. */
  synchronized Optional<DataZone> leaseWriting(Placement lifetime) {
    return idle()
        .filter(zone -> zone.lifetime.equals(lifetime))
        .findFirst()
        .map(ZoneManager::lease);
  }

  /**
   * Leases a plot of the lane, or else a new one, or else one of a like lane. Tables stay out of
   * the zones of streams, which would have to wait for them.
   */
  synchronized Optional<DataZone> leaseAny(Placement lifetime, int reserve) {
    return leaseWriting(lifetime)
        .or(() -> leaseEmpty(lifetime, reserve))
        .or(
            () ->
                borrow(
                    lifetime,
                    zone -> Placements.isFramed(lifetime) || !Placements.isFramed(zone.lifetime)));
  }

  /** Leases the idle plot whose lane is most like this one, among those that pass a test. */
  synchronized Optional<DataZone> borrow(Placement lifetime, Predicate<DataZone> wanted) {
    return idle()
        .filter(wanted)
        .min(
            Comparator.comparingInt(
                zone -> Math.abs(Placements.rank(zone.lifetime) - Placements.rank(lifetime))))
        .map(ZoneManager::lease);
  }

  private Stream<DataZone> idle() {
    return open.stream().filter(zone -> zone.writing && !zone.leased && !zone.claimed);
  }

  private static DataZone lease(DataZone zone) {
    zone.leased = true;
    return zone;
  }

  /** Opens and leases an empty zone, if the device allows and more than so many are left. */
  private Optional<DataZone> leaseEmpty(Placement lifetime, int reserve) {
    long bulk = open.stream().filter(zone -> !Placements.isFramed(zone.lifetime)).count();
    if (empty.size() <= reserve
        || open.size() >= maxActive
        || (!Placements.isFramed(lifetime) && bulk >= maxActive - 2)) {
      return Optional.empty();
    }
    DataZone zone = new DataZone(empty.remove(), zoneBytes, blockSize, lifetime);
    zone.writing = true;

    all.put(zone.index, zone);
    open.add(zone);
    return Optional.of(lease(zone));
  }

  /** Ends a lease. A plot whose write or sync failed takes no more, as its pointer is unknown. */
  synchronized void release(DataZone zone, boolean healthy) {
    zone.leased = false;
    zone.writing &= healthy && zone.room() > 0;
    if (healthy && zone.room() == 0) {
      finished(zone);
    }
    releases.arrive();
  }

  /** Ends a lease on behalf of a table, after which the plot must have room for another. */
  synchronized void releaseAfterTable(DataZone zone, boolean healthy) {
    zone.writing &= zone.room() > zoneBytes / MIN_ROOM_DIVISOR;
    release(zone, healthy);
  }

  synchronized void stopWriting(DataZone zone) {
    zone.writing = false;
  }

  /** Keeps a plot as it is, since some of what its files had there is gone. */
  synchronized void markTruncated(DataZone zone) {
    zone.truncated = true;
    zone.writing = false;
  }

  /** Returns the plots that take no more data, but count as active until they are finished. */
  synchronized List<DataZone> unfinished() {
    return open.stream().filter(zone -> !zone.writing && !zone.leased).toList();
  }

  synchronized void finished(DataZone zone) {
    releases.arrive();

    open.remove(zone);
  }

  /** Returns a token for {@link #awaitRelease}. */
  int releaseCount() {
    return releases.getPhase();
  }

  /**
   * Returns whether another try could find a plot, after waiting for a lease to end if any is held.
   */
  boolean awaitRelease(int since) {
    if (isAnyLeased()) {
      releases.awaitAdvance(since);
    }
    return !unfinished().isEmpty() || releaseCount() != since;
  }

  private synchronized boolean isAnyLeased() {
    return open.stream().anyMatch(zone -> zone.leased);
  }

  /** Returns the plots that hold nothing and are worth resetting, which then take nothing more. */
  synchronized List<DataZone> takeDead(boolean lowOnZones) {
    long worth = lowOnZones ? 1 : Math.min(zoneBytes / 8, WORTH_RESETTING);
    List<DataZone> dead =
        free()
            .filter(
                zone ->
                    zone.live == 0
                        && (!zone.writing
                            || zone.written >= worth
                            || Placements.isGroup(zone.lifetime)))
            .toList();
    dead.forEach(this::stopWriting);
    return dead;
  }

  private Stream<DataZone> free() {
    return all.values().stream()
        .filter(zone -> !zone.leased && !zone.claimed && !unusable.containsKey(zone.index));
  }

  synchronized void emptied(DataZone zone) {
    finished(zone);
    all.remove(zone.index);
    empty.add(zone.index);
  }

  /** Claims the best plot to clean. One that has failed before is tried after all the others. */
  synchronized Optional<DataZone> claimVictim(CleaningPolicy policy, boolean lowOnZones) {
    Optional<DataZone> victim =
        free()
            .filter(
                zone ->
                    zone.dead() >= zoneBytes / MIN_GARBAGE_DIVISOR && (lowOnZones || !zone.writing))
            .filter(zone -> zone.files.stream().allMatch(Inode::isMovable) && !zone.truncated)
            .max(
                Comparator.<DataZone>comparingInt(zone -> -zone.failures)
                    .thenComparingDouble(zone -> score(zone, policy))
                    .thenComparingLong(DataZone::dead));
    victim.ifPresent(zone -> zone.claimed = true);
    return victim;
  }

  private double score(DataZone zone, CleaningPolicy policy) {
    long age = zone.files.stream().mapToLong(file -> Placements.age(file.placement)).sum();
    return policy.score(1 - (double) zone.dead() / zoneBytes, age);
  }

  synchronized void unclaim(DataZone zone, boolean cleaned) {
    zone.claimed = false;
    zone.writing &= !cleaned;
    zone.failures += cleaned ? 0 : 1;
  }

  synchronized Zone describe(int index) {
    DataZone zone = all.get(index);
    Zone.State state = unusable.get(index);
    if (zone == null) {
      return new Zone(index, state == null ? Zone.State.EMPTY : state, Set.of(), zoneBytes, 0, 0);
    }
    return new Zone(
        index,
        state != null ? state : zone.writing ? Zone.State.WRITING : Zone.State.FULL,
        zone.files.stream()
            .map(file -> Placements.kind(file.placement))
            .collect(Collectors.toSet()),
        zoneBytes,
        zone.writing ? zone.written : zoneBytes,
        zone.live);
  }
}
