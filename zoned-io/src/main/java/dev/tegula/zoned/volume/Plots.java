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
 * The data zones, each empty or a {@link Plot}, and who has which.
 *
 * <p>The monitor guards this class, every plot and the {@link Ledger}. It is never held during I/O.
 *
 * <ol>
 *   <li>Only its lessee writes a plot, and a thread holds one lease at most.
 *   <li>The active plots leave the journal its two places under the device's limit, and those of
 *       tables and values leave two more for the log and the manifest.
 * </ol>
 */
final class Plots {
  /** A zone is not worth cleaning for less than this fraction of it. */
  static final int LEAST_GAIN = 32;

  /** A zone with less room than this fraction is closed, rather than start a sliver of a table. */
  private static final int LEAST_ROOM = 64;

  /** An idle zone that holds nothing is reset once it has this much, however large it is. */
  private static final long WORTH_RESETTING = 4 << 20;

  final long zoneBytes;
  private final int blockSize;
  private final int maxActive;
  private final NavigableMap<Integer, Plot> all = new TreeMap<>();

  /** Those that count against the device's limit, oldest first. */
  private final Set<Plot> open = new LinkedHashSet<>();

  /** Longest empty first, which evens out wear. */
  private final Deque<Integer> empty = new ArrayDeque<>();

  private final Map<Integer, Zone.State> unusable = new HashMap<>();
  private final Phaser releases = new Phaser(1);
  private long live;

  Plots(long zoneBytes, int blockSize, int maxActive) {
    this.zoneBytes = zoneBytes;
    this.blockSize = blockSize;
    this.maxActive = maxActive - 2;
  }

  /** Takes in a zone as it was found. Its lane is settled once its files are known. */
  synchronized void adopt(int zone, ZoneReport report) {
    if (report.condition() == Condition.EMPTY) {
      empty.add(zone);
    } else {
      Plot plot = plotOf(zone);
      plot.written = Math.min(report.pointer(), zoneBytes);
      if (report.condition() == Condition.ACTIVE) {
        plot.writing = plot.room() > zoneBytes / LEAST_ROOM;
        open.add(plot);
      }
    }
  }

  /** Returns the plot of a zone that some file names, even if the device says that it is empty. */
  synchronized Plot plotOf(int zone) {
    if (!all.containsKey(zone)) {
      empty.remove(zone);
      all.put(zone, new Plot(zone, zoneBytes, blockSize, new Placement.Log()));
    }
    return requireNonNull(all.get(zone));
  }

  /** Never uses a zone again, though it may still be read. */
  synchronized void exclude(int zone, Zone.State state) {
    Plot plot = all.get(zone);
    if (plot != null && unusable.get(zone) == null) {
      live -= plot.live;
      plot.writing = false;

      open.remove(plot);
    }
    unusable.put(zone, state);
  }

  synchronized void addLive(Plot plot, long bytes) {
    plot.live += bytes;
    live += unusable.containsKey(plot.zone) ? 0 : bytes;
  }

  synchronized long live() {
    return live;
  }

  synchronized int empties() {
    return empty.size();
  }

  /** Returns how many zones can hold data. */
  synchronized int count() {
    return empty.size()
        + all.size()
        - (int) unusable.keySet().stream().filter(all::containsKey).count();
  }

  /** Leases the oldest idle plot of a lane, if there is one. */
  synchronized Optional<Plot> leaseWriting(Placement lane) {
    return idle().filter(plot -> plot.lane.equals(lane)).findFirst().map(Plots::lease);
  }

  /**
   * Leases a plot of the lane, or else a new one, or else one of a like lane. Tables stay out of
   * the zones of streams, which would have to wait for them.
   */
  synchronized Optional<Plot> leaseAny(Placement lane, int reserve) {
    return leaseWriting(lane)
        .or(() -> leaseEmpty(lane, reserve))
        .or(() -> borrow(lane, plot -> Lanes.isStream(lane) || !Lanes.isStream(plot.lane)));
  }

  /** Leases the idle plot whose lane is most like this one, among those that pass a test. */
  synchronized Optional<Plot> borrow(Placement lane, Predicate<Plot> wanted) {
    return idle()
        .filter(wanted)
        .min(Comparator.comparingInt(plot -> Math.abs(Lanes.rank(plot.lane) - Lanes.rank(lane))))
        .map(Plots::lease);
  }

  private Stream<Plot> idle() {
    return open.stream().filter(plot -> plot.writing && !plot.leased && !plot.claimed);
  }

  private static Plot lease(Plot plot) {
    plot.leased = true;
    return plot;
  }

  /** Opens and leases an empty zone, if the device allows and more than so many are left. */
  private Optional<Plot> leaseEmpty(Placement lane, int reserve) {
    long bulk = open.stream().filter(plot -> !Lanes.isStream(plot.lane)).count();
    if (empty.size() <= reserve
        || open.size() >= maxActive
        || (!Lanes.isStream(lane) && bulk >= maxActive - 2)) {
      return Optional.empty();
    }
    Plot plot = new Plot(empty.remove(), zoneBytes, blockSize, lane);
    plot.writing = true;

    all.put(plot.zone, plot);
    open.add(plot);
    return Optional.of(lease(plot));
  }

  /** Ends a lease. A plot whose write or sync failed takes no more, as its pointer is unknown. */
  synchronized void release(Plot plot, boolean sound) {
    plot.leased = false;
    plot.writing &= sound && plot.room() > 0;
    if (sound && plot.room() == 0) {
      finished(plot);
    }
    releases.arrive();
  }

  /** Ends a lease on behalf of a table, after which the plot must have room for another. */
  synchronized void releaseAfterTable(Plot plot, boolean sound) {
    plot.writing &= plot.room() > zoneBytes / LEAST_ROOM;
    release(plot, sound);
  }

  synchronized void stopWriting(Plot plot) {
    plot.writing = false;
  }

  /** Keeps a plot as it is, since some of what its files had there is gone. */
  synchronized void markShort(Plot plot) {
    plot.isShort = true;
    plot.writing = false;
  }

  /** Returns the plots that take no more data, but count as active until they are finished. */
  synchronized List<Plot> unfinished() {
    return open.stream().filter(plot -> !plot.writing && !plot.leased).toList();
  }

  synchronized void finished(Plot plot) {
    releases.arrive();

    open.remove(plot);
  }

  /** Returns a token for {@link #awaitRelease}. */
  int now() {
    return releases.getPhase();
  }

  /**
   * Returns whether another try could find a plot, after waiting for a lease to end if any is held.
   */
  boolean awaitRelease(int since) {
    if (isAnyLeased()) {
      releases.awaitAdvance(since);
    }
    return !unfinished().isEmpty() || now() != since;
  }

  private synchronized boolean isAnyLeased() {
    return open.stream().anyMatch(plot -> plot.leased);
  }

  /** Returns the plots that hold nothing and are worth resetting, which then take nothing more. */
  synchronized List<Plot> takeDead(boolean desperate) {
    long worth = desperate ? 1 : Math.min(zoneBytes / 8, WORTH_RESETTING);
    List<Plot> dead =
        free()
            .filter(
                plot ->
                    plot.live == 0
                        && (!plot.writing || plot.written >= worth || Lanes.isGroup(plot.lane)))
            .toList();
    dead.forEach(this::stopWriting);
    return dead;
  }

  private Stream<Plot> free() {
    return all.values().stream()
        .filter(plot -> !plot.leased && !plot.claimed && !unusable.containsKey(plot.zone));
  }

  synchronized void emptied(Plot plot) {
    finished(plot);
    all.remove(plot.zone);
    empty.add(plot.zone);
  }

  /** Claims the best plot to clean. One that has failed before is tried after all the others. */
  synchronized Optional<Plot> claimVictim(Cleaning policy, boolean desperate) {
    Optional<Plot> victim =
        free()
            .filter(plot -> plot.dead() >= zoneBytes / LEAST_GAIN && (desperate || !plot.writing))
            .filter(plot -> plot.files.stream().allMatch(Inode::isMovable) && !plot.isShort)
            .max(
                Comparator.<Plot>comparingInt(plot -> -plot.failures)
                    .thenComparingDouble(plot -> score(plot, policy))
                    .thenComparingLong(Plot::dead));
    victim.ifPresent(plot -> plot.claimed = true);
    return victim;
  }

  private double score(Plot plot, Cleaning policy) {
    long age = plot.files.stream().mapToLong(file -> Lanes.age(file.placement)).sum();
    return policy.score(1 - (double) plot.dead() / zoneBytes, age);
  }

  synchronized void unclaim(Plot plot, boolean cleaned) {
    plot.claimed = false;
    plot.writing &= !cleaned;
    plot.failures += cleaned ? 0 : 1;
  }

  synchronized Zone describe(int zone) {
    Plot plot = all.get(zone);
    Zone.State state = unusable.get(zone);
    if (plot == null) {
      return new Zone(zone, state == null ? Zone.State.EMPTY : state, Set.of(), zoneBytes, 0, 0);
    }
    return new Zone(
        zone,
        state != null ? state : plot.writing ? Zone.State.WRITING : Zone.State.FULL,
        plot.files.stream().map(file -> Lanes.kind(file.placement)).collect(Collectors.toSet()),
        zoneBytes,
        plot.writing ? plot.written : zoneBytes,
        plot.live);
  }
}
