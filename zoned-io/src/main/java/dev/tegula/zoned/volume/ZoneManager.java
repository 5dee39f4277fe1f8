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
 * Tracks the data zones, each either empty or a {@link DataZone}, and leases them to writers.
 *
 * <p>The monitor guards this class, every {@code DataZone} and the {@link FileTable}. It is never
 * held during I/O.
 *
 * <ol>
 *   <li>Only the lease holder writes a zone, and a thread holds at most one lease.
 *   <li>Of the device's limit on active zones, data zones leave two for the journal. Tables and
 *       blob files leave two more, for the WAL and the manifest.
 * </ol>
 */
final class ZoneManager {
  /** A zone is cleaned only if at least 1/32 of it is garbage. */
  static final int MIN_GARBAGE_DIVISOR = 32;

  /** A zone with at most 1/64 of its capacity left is closed, rather than start a tiny table. */
  private static final int MIN_ROOM_DIVISOR = 64;

  /**
   * An open zone with no live data is reset once this much has been written to it, or an eighth of
   * the zone if that is less.
   */
  private static final long WORTH_RESETTING = 4 << 20;

  final long zoneBytes;
  private final int blockSize;
  private final int maxActive;
  private final NavigableMap<Integer, DataZone> all = new TreeMap<>();

  /** The zones that count against the device's limit on active zones, oldest first. */
  private final Set<DataZone> open = new LinkedHashSet<>();

  /** The empty zones in the order of their resets. Reusing the oldest first evens out wear. */
  private final Deque<Integer> empty = new ArrayDeque<>();

  private final Map<Integer, Zone.State> unusable = new HashMap<>();
  private final Phaser releases = new Phaser(1);
  private long live;

  ZoneManager(long zoneBytes, int blockSize, int maxActive) {
    this.zoneBytes = zoneBytes;
    this.blockSize = blockSize;
    this.maxActive = maxActive - 2;
  }

  /**
   * Registers a zone as the device reported it on opening. Its lifetime class is set later, once
   * its files are known.
   */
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

  /**
   * Returns the state of a zone, creating it if necessary. Recovery needs one for every zone that a
   * file refers to, even if the device reports the zone as empty.
   */
  synchronized DataZone zoneAt(int index) {
    if (!all.containsKey(index)) {
      empty.remove(index);
      all.put(index, new DataZone(index, zoneBytes, blockSize, new Placement.Log()));
    }
    return requireNonNull(all.get(index));
  }

  /** Stops a zone from being written, cleaned or reset. It may still be read. */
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

  /** Leases the oldest idle open zone of a lifetime class, if there is one. */
  synchronized Optional<DataZone> leaseWriting(Placement lifetime) {
    return idle()
        .filter(zone -> zone.lifetime.equals(lifetime))
        .findFirst()
        .map(ZoneManager::lease);
  }

  /**
   * Leases an open zone of the lifetime class, or else an empty zone, or else an open zone of the
   * nearest class. A table never borrows a WAL or manifest zone here, since its long lease would
   * block those writers.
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

  /**
   * Leases the idle open zone of the nearest lifetime class, among those that are {@code wanted}.
   */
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

  /**
   * Opens and leases an empty zone, if more than {@code reserve} are left and the limit on active
   * zones allows.
   */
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

  /**
   * Ends a lease. After a failed write or sync the zone accepts no more data, since its write
   * pointer is unknown.
   */
  synchronized void release(DataZone zone, boolean healthy) {
    zone.leased = false;
    zone.writing &= healthy && zone.room() > 0;
    if (healthy && zone.room() == 0) {
      finished(zone);
    }
    releases.arrive();
  }

  /**
   * Ends a table's lease, and closes the zone to writes if it has too little room for another
   * table.
   */
  synchronized void releaseAfterTable(DataZone zone, boolean healthy) {
    zone.writing &= zone.room() > zoneBytes / MIN_ROOM_DIVISOR;
    release(zone, healthy);
  }

  synchronized void stopWriting(DataZone zone) {
    zone.writing = false;
  }

  /** Marks a zone that has lost part of some extent. It is then neither written nor cleaned. */
  synchronized void markTruncated(DataZone zone) {
    zone.truncated = true;
    zone.writing = false;
  }

  /** Returns the zones that accept no more data, but count as active until they are finished. */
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
   * If any zone is leased, waits until one has been released or finished since {@link
   * #releaseCount} returned {@code since}. Returns whether retrying an allocation could succeed.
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

  /**
   * Returns the zones that have no live data and are worth resetting, and closes them to writes.
   */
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

  /** Claims the best zone to clean. Zones whose cleaning has failed before are tried last. */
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
