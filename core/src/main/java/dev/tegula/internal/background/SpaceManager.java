package dev.tegula.internal.background;

import dev.tegula.internal.config.OptionKeys;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zones;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The budget of storage that has zones. Other storage shares its disk with strangers, so nothing
 * can be reserved there, and it counts as endless. {@link JobScheduler}'s lock guards all state.
 *
 * <pre>
 * capacity: files | unflushed writes | spare | kept for deletes | headroom for jobs
 * </pre>
 *
 * <p>Writers take only what is spare. So every memtable can be flushed, the largest compaction that
 * could be next has room to run, and a store that refuses puts can still be emptied.
 */
public final class SpaceManager {
  /** A merge of one table with those below it is cut to stay under this many. */
  private static final int HEADROOM_TABLES = 14;

  /** One job moves at most this many tables' worth of values. */
  static final int CONVERSION_TABLES = 8;

  private record Reservation(long bytes, AtomicLong used) {}

  private final @Nullable Zones zones;
  private final JobScheduler background;
  private final VersionSet versions;
  private final CompactionStrategy strategy;
  private final long tableSize;
  private final long leastHeadroom;
  private final List<Reservation> reservations = new ArrayList<>();
  private long unflushed;

  private @Nullable Tree measured;
  private long headroom;

  public SpaceManager(
      @Nullable Zones zones,
      JobScheduler background,
      VersionSet versions,
      CompactionStrategy strategy,
      Settings settings) {
    this.zones = zones;
    this.background = background;
    this.versions = versions;
    this.strategy = strategy;
    this.tableSize = settings.get(Shape.TABLE_SIZE);
    this.leastHeadroom =
        padded(HEADROOM_TABLES * tableSize + settings.get(OptionKeys.MEMTABLE_SIZE));
  }

  /** Returns the most room that tables of so many bytes can take. */
  private long padded(long bytes) {
    return zones == null || bytes == 0
        ? bytes
        : bytes + (bytes / tableSize + 1) * zones.blockBytes();
  }

  public boolean isEndless() {
    return zones == null;
  }

  /** Returns the tree as strategies see it, with nothing busy. */
  Tree tree() {
    return onZones(versions.contents().tree());
  }

  private Tree onZones(Tree tree) {
    return zones == null ? tree : tree.on(new TableZoning(zones));
  }

  private long capacity() {
    return zones == null ? 0 : zones.capacity();
  }

  /** Returns the size to which tables and value files can grow before puts are refused. */
  public long usable() {
    return Math.max(0, capacity() - leastHeadroom - keptForDeletes());
  }

  public long keptForDeletes() {
    return capacity() / 64;
  }

  /** Returns what is left once the sealed memtables have been flushed. */
  public long unclaimed() {
    return zones == null ? Long.MAX_VALUE : background.read(() -> zones.available() - unflushed);
  }

  /**
   * Returns what puts may take. Running jobs must be able to finish, and afterwards the next, for
   * which today's memtables are input as well.
   */
  public long spare() {
    return background.read(
        () -> {
          long forNext = headroom() + unflushed - written();
          return unclaimed() - Math.max(promised(), forNext) - keptForDeletes();
        });
  }

  /**
   * Returns whether values could be moved into the tree or out of it, which takes room at first.
   */
  public boolean hasRoomToConvert() {
    return zones == null || spare() > 2 * CONVERSION_TABLES * tableSize;
  }

  /** Returns what running jobs have written, and will make up for when their inputs go. */
  private long written() {
    return reservations.stream().mapToLong(each -> Math.min(each.bytes, each.used.get())).sum();
  }

  /** Returns what running jobs may yet write. */
  private long promised() {
    return reservations.stream().mapToLong(each -> Math.max(0, each.bytes - each.used.get())).sum();
  }

  private long headroom() {
    Tree tree = versions.contents().tree();
    if (tree != measured) {
      headroom = Math.max(leastHeadroom, padded(strategy.largestPlan(onZones(tree))));
      measured = tree;
    }
    return headroom;
  }

  void addUnflushed(long bytes) {
    unflushed += bytes;
  }

  /**
   * Starts a job with room reserved for its output, unless it should wait for jobs that will give
   * some back. With none to wait for it starts anyway, since a merge may write less than it reads.
   * The work is given something to tell of each write.
   */
  boolean tryStart(JobQueue lane, long bytes, Consumer<LongConsumer> work, Runnable after) {
    if (background.compactions.running + background.reclaims.running == 0) {
      reservations.clear(); // A full heap may have come between reserving and starting.
    }
    boolean alone = reservations.isEmpty() && background.cleanups.running == 0;
    if (bytes > 0 && !alone && unclaimed() - promised() < padded(bytes)) {
      return false;
    }
    Reservation reservation = new Reservation(padded(bytes), new AtomicLong());
    reservations.add(reservation);
    background.start(
        lane,
        () -> work.accept(reservation.used::addAndGet),
        () -> {
          reservations.remove(reservation);
          after.run();
        });
    return true;
  }
}
