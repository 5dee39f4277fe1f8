package dev.tegula.internal.schedule;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Longs;
import dev.tegula.StoreFullException;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Divides the room on storage between writers and jobs.
 *
 * <pre>
 * capacity: files | unflushed writes | spare | kept for deletes | headroom for jobs
 * </pre>
 *
 * <p>Puts take only what is spare. So every memtable can be flushed, and a store that refuses puts
 * can still be emptied. On zones the headroom fits the largest compaction that could come next. In
 * a directory that might be half of a small disk, so there it fits the rewrite of any one file.
 *
 * <p>A directory shares its disk with other programs. Its {@link ReserveFile} counts as free, and
 * is deleted when a writer or a job would not fit beside it.
 *
 * <p>Thread-safe. The monitor guards all state that is not volatile.
 */
public final class SpaceManager {
  /** A merge of one table with those below it is cut to stay under this many tables. */
  private static final int HEADROOM_TABLES = 14;

  /** Stands for any larger amount of free space, so that sums cannot overflow. */
  private static final long PLENTY = 1L << 60;

  /** With less free space, a disk may well fill before the memtables are flushed. */
  private static final long TIGHT = 1L << 30;

  /** Covers the manifest, and what the WAL allocates ahead. */
  private static final long MARGIN = 256 << 10;

  private static final long MAX_KEPT = 64 << 20;

  /** How often space has run short, and how often it did so even for a delete. */
  public record Shortages(long all, long ofDeletes) {}

  private record Reservation(JobQueue queue, long bytes, AtomicLong used) {}

  private final Storage storage;
  private final @Nullable Zones zones;
  private final ReserveFile reserve;
  private final long tableSize;
  private final long leastHeadroom;
  private final List<Reservation> reservations = new ArrayList<>();
  private final Set<JobQueue> waiting = new LinkedHashSet<>();
  private final Map<Integer, Long> largestPlans = new HashMap<>();
  private Shortages shortages = new Shortages(0, 0);
  private long unflushed;
  private long active;
  private long largestPlan;
  private long storeBytes;
  private Supplier<Long> largestFile = () -> 0L;

  /** A directory's free space, when it was last asked for. */
  private volatile long lastFree = PLENTY;

  public SpaceManager(Storage storage, Settings settings, ReserveFile reserve) {
    this.storage = storage;
    this.zones = storage.zones().orElse(null);
    this.reserve = reserve;
    this.tableSize = settings.get(Shape.TABLE_SIZE);
    this.leastHeadroom =
        padded(HEADROOM_TABLES * tableSize + settings.get(OptionKeys.MEMTABLE_SIZE));
  }

  /** Returns the most space that tables of this total size can take. */
  private long padded(long bytes) {
    return zones == null || bytes == 0
        ? bytes
        : bytes + (bytes / tableSize + 1) * zones.blockBytes();
  }

  public Optional<Zones> zones() {
    return Optional.ofNullable(zones);
  }

  public boolean isZoned() {
    return zones != null;
  }

  private long free() {
    long free = Math.min(PLENTY, storage.freeBytes());
    lastFree = free;
    return free;
  }

  /** Returns the size to which files can grow on zones before puts are refused, or else zero. */
  public synchronized long usable() {
    return zones == null ? 0 : Math.max(0, zones.capacity() - headroom(0) - keptForDeletes());
  }

  /** Returns whether zones could never take this much, whatever were deleted. */
  public boolean exceedsZones(long bytes) {
    return zones != null && bytes > zones.capacity() - leastHeadroom - keptForDeletes();
  }

  public synchronized long keptForDeletes() {
    return zones == null
        ? Longs.constrainToRange(storeBytes / 64, MARGIN, MAX_KEPT)
        : zones.capacity() / 64;
  }

  /** Returns the space that will be free once the immutable memtables have been flushed. */
  public synchronized long unclaimed() {
    return (zones == null ? free() + reserve.size() : zones.available()) - unflushed;
  }

  /**
   * Returns the space that puts may take. It leaves room for the running jobs to finish, and then
   * for the next job, whose input includes the memtables that are waiting now.
   */
  public synchronized long spare() {
    long unclaimed = unclaimed();
    long forNext = headroom(unclaimed) + unflushed - written();
    return unclaimed - Math.max(promised(), forNext) - keptForDeletes();
  }

  private long headroom(long unclaimed) {
    if (zones != null) {
      // With half kept free, even a merge of everything fits.
      return Math.max(leastHeadroom, padded(Math.min(largestPlan, zones.capacity() / 2)));
    }
    // Finding the largest file visits them all, so a bound serves while there is ample room.
    return unclaimed > 4 * storeBytes + TIGHT ? storeBytes : largestFile.get();
  }

  /** Returns what running jobs have written. They give as much back when their inputs go. */
  private long written() {
    return reservations.stream().mapToLong(each -> Math.min(each.bytes, each.used.get())).sum();
  }

  /** Returns what running jobs may yet write. */
  private long promised() {
    return reservations.stream().mapToLong(each -> Math.max(0, each.bytes - each.used.get())).sum();
  }

  /** Sets the most that the next compaction of a keyspace on zones might write. */
  public synchronized void setLargestPlan(int keyspace, long bytes) {
    largestPlans.compute(keyspace, (id, old) -> bytes == 0 ? null : bytes);
    largestPlan = largestPlans.values().stream().reduce(0L, Math::max);
  }

  /** Sets the size of all tables and blob files, and how to find that of the largest. */
  public synchronized void setFiles(long bytes, Supplier<Long> largest) {
    storeBytes = bytes;
    largestFile = Suppliers.memoize(largest::get);
  }

  /** Sets the most that flushing the active memtable will write, until this is next called. */
  public synchronized void setActive(long bytes) {
    active = bytes;
  }

  public synchronized void addUnflushed(long bytes) {
    unflushed += bytes;
  }

  /** Returns the size that the reserve file should have. */
  synchronized long wantedReserve() {
    if (zones != null) {
      return 0;
    }
    long usual = Math.min(storeBytes / 64, MAX_KEPT);
    // After a failed append, no delete can be logged until the memtables have been flushed.
    long toDelete = Math.min(storeBytes, MARGIN) + (unflushed + active) * 5 / 4;
    return lastFree + reserve.size() < TIGHT ? Math.max(usual, toDelete) : usual;
  }

  private synchronized long claimed() {
    return unflushed + active + promised() + MARGIN;
  }

  /** Returns whether the reserve file can grow and still leave twice the claimed space free. */
  boolean canReserve(long bytes) {
    return free() - bytes >= 2 * claimed();
  }

  /** Deletes the reserve file if what has been claimed, and this much more, needs its space. */
  public void makeRoom(long bytes) {
    if (reserve.size() > 0 && free() < claimed() + bytes) {
      reserve.shrinkTo(0);
    }
  }

  /** Notes that a write or a compaction did not fit, so that clean-up looks harder for garbage. */
  public synchronized void noteShortage(boolean ofDeletes) {
    shortages = new Shortages(shortages.all + 1, shortages.ofDeletes + (ofDeletes ? 1 : 0));
  }

  public synchronized Shortages shortages() {
    return shortages;
  }

  /** Returns the exception that refuses a write or a job. */
  public StoreFullException noRoomFor(String workAndRemedy) {
    String place = zones == null ? "The disk of %s has" : "The zones in %s have";
    return new StoreFullException(
        place.formatted(storage.location()) + " no room for " + workAndRemedy);
  }

  /**
   * Starts a job with space reserved for its output, unless it should wait for running jobs to free
   * some. If none is running it starts anyway, since a merge may write less than it reads.
   *
   * @param work receives a consumer, which it tells the size of each write. That throws {@link
   *     StoreFullException} before the job takes the space that flushes need
   */
  public boolean tryStart(JobQueue queue, long bytes, Consumer<LongConsumer> work, Runnable after) {
    Reservation reservation = new Reservation(queue, padded(bytes), new AtomicLong());
    if (!tryReserve(reservation)) {
      return false;
    }
    queue.start(
        () -> {
          makeRoom(0);
          long assured = bytes == 0 || roomForJobs() < reservation.bytes ? 0 : reservation.bytes;
          work.accept(written -> charge(reservation.used.addAndGet(written), assured));
        },
        () -> {
          release(reservation);
          after.run();
        });
    return true;
  }

  private void charge(long used, long assured) {
    if (used > assured) {
      makeRoom(0);
      if (roomForJobs() < 0) {
        throw noRoomFor("a compaction. Delete keys, or free some space.");
      }
    }
  }

  /**
   * Returns the most that a job may write. That leaves room for its version edit: if the edit
   * failed, the job's files could not be deleted until the manifest had been rewritten, which needs
   * more room still.
   */
  public synchronized long roomForJobs() {
    return unclaimed() - active - (zones == null ? keptForDeletes() / 32 : 0);
  }

  private synchronized boolean tryReserve(Reservation wanted) {
    // A full heap may have come between an earlier reservation and the start of its job.
    reservations.removeIf(each -> each.queue.running() == 0);
    boolean fits = wanted.bytes == 0 || unclaimed() - promised() >= wanted.bytes;
    return (fits || reservations.isEmpty()) ? reservations.add(wanted) : reject(wanted.queue);
  }

  private boolean reject(JobQueue queue) {
    waiting.add(queue);
    return false;
  }

  private synchronized void release(Reservation reservation) {
    reservations.remove(reservation);
    waiting.forEach(queue -> queue.woken = true);
    waiting.clear();
  }
}
