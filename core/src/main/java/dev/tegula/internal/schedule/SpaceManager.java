package dev.tegula.internal.schedule;

import dev.tegula.StoreFullException;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zones;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Divides the capacity of zoned storage between writers and jobs. A directory shares its disk with
 * other programs, so nothing can be reserved there, and its space counts as unlimited.
 *
 * <pre>
 * capacity: files | unflushed writes | spare | kept for deletes | headroom for jobs
 * </pre>
 *
 * <p>Writers take only what is spare. So every memtable can be flushed, the largest compaction that
 * could come next has room to run, and a store that refuses puts can still be emptied.
 *
 * <p>Thread-safe. The monitor guards all state.
 */
public final class SpaceManager {
  /** A merge of one table with those below it is cut to stay under this many tables. */
  private static final int HEADROOM_TABLES = 14;

  private record Reservation(JobQueue queue, long bytes, AtomicLong used) {}

  private final @Nullable Zones zones;
  private final String location;
  private final long tableSize;
  private final long leastHeadroom;
  private final List<Reservation> reservations = new ArrayList<>();
  private long unflushed;
  private long headroom;

  public SpaceManager(Storage storage, Settings settings) {
    this.zones = storage.zones().orElse(null);
    this.location = storage.location();
    this.tableSize = settings.get(Shape.TABLE_SIZE);
    this.leastHeadroom =
        padded(HEADROOM_TABLES * tableSize + settings.get(OptionKeys.MEMTABLE_SIZE));
    this.headroom = leastHeadroom;
  }

  /** Returns the most space that tables of this total size can take. */
  private long padded(long bytes) {
    return zones == null || bytes == 0
        ? bytes
        : bytes + (bytes / tableSize + 1) * zones.blockBytes();
  }

  public boolean isUnlimited() {
    return zones == null;
  }

  public Optional<Zones> zones() {
    return Optional.ofNullable(zones);
  }

  private long capacity() {
    return zones == null ? 0 : zones.capacity();
  }

  /** Returns the size to which tables and blob files can grow before puts are refused. */
  public long usable() {
    return Math.max(0, capacity() - leastHeadroom - keptForDeletes());
  }

  public long keptForDeletes() {
    return capacity() / 64;
  }

  /** Returns the space that will be free once the immutable memtables have been flushed. */
  public synchronized long unclaimed() {
    return zones == null ? Long.MAX_VALUE : zones.available() - unflushed;
  }

  /**
   * Returns the space that puts may take. It leaves room for the running jobs to finish, and then
   * for the next job, whose input includes the memtables that are waiting now.
   */
  public synchronized long spare() {
    long forNext = headroom + unflushed - written();
    return unclaimed() - Math.max(promised(), forNext) - keptForDeletes();
  }

  /** Returns what running jobs have written. They give as much back when their inputs go. */
  private long written() {
    return reservations.stream().mapToLong(each -> Math.min(each.bytes, each.used.get())).sum();
  }

  /** Returns what running jobs may yet write. */
  private long promised() {
    return reservations.stream().mapToLong(each -> Math.max(0, each.bytes - each.used.get())).sum();
  }

  /** Sets the most that the next compaction might write. */
  public synchronized void setLargestPlan(long bytes) {
    headroom = Math.max(leastHeadroom, padded(bytes));
  }

  public synchronized void addUnflushed(long bytes) {
    unflushed += bytes;
  }

  /** Returns the exception that refuses a write. */
  public StoreFullException noRoomFor(String writeAndRemedy) {
    return new StoreFullException(
        "The zones in " + location + " have no room for " + writeAndRemedy);
  }

  /**
   * Starts a job with space reserved for its output, unless it should wait for running jobs to free
   * some. If none is running it starts anyway, since a merge may write less than it reads.
   *
   * @param work receives a consumer, which it tells the size of each write
   */
  public boolean tryStart(JobQueue queue, long bytes, Consumer<LongConsumer> work, Runnable after) {
    Reservation reservation = new Reservation(queue, padded(bytes), new AtomicLong());
    if (!tryReserve(reservation)) {
      return false;
    }
    queue.start(
        () -> work.accept(reservation.used::addAndGet),
        () -> {
          release(reservation);
          after.run();
        });
    return true;
  }

  private synchronized boolean tryReserve(Reservation wanted) {
    // A full heap may have come between an earlier reservation and the start of its job.
    reservations.removeIf(each -> each.queue.running() == 0);
    boolean fits = wanted.bytes == 0 || unclaimed() - promised() >= wanted.bytes;
    return (fits || reservations.isEmpty()) && reservations.add(wanted);
  }

  private synchronized void release(Reservation reservation) {
    reservations.remove(reservation);
  }
}
