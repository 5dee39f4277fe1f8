package dev.tegula.internal.background;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zones;
import org.jspecify.annotations.Nullable;

/**
 * The budget of storage that has zones. Other storage shares its disk with strangers, so nothing
 * can be reserved there, and it counts as endless. {@link Background}'s lock guards all state.
 *
 * <pre>
 * capacity: files | unflushed writes | spare | kept for deletes | headroom for jobs
 * </pre>
 *
 * <p>Writers take only what is spare. So every memtable can be flushed, the largest compaction that
 * could be next has room to run, and a store that refuses puts can still be emptied.
 */
public final class Space {
  /** A merge of one table with those below it is cut to stay under this many. */
  private static final int HEADROOM_TABLES = 14;

  private final @Nullable Zones zones;
  private final Background background;
  private final Catalog catalog;
  private final CompactionStrategy strategy;
  private final long tableSize;
  private long unflushed;
  private long reserved;
  private @Nullable Tree measured;
  private long headroom;

  public Space(
      @Nullable Zones zones,
      Background background,
      Catalog catalog,
      CompactionStrategy strategy,
      long tableSize) {
    this.zones = zones;
    this.background = background;
    this.catalog = catalog;
    this.strategy = strategy;
    this.tableSize = tableSize;
  }

  public boolean isEndless() {
    return zones == null;
  }

  private long capacity() {
    return zones == null ? 0 : zones.capacity();
  }

  /** Returns the size to which tables and value files can grow before puts are refused. */
  public long usable() {
    return capacity() - leastHeadroom() - keptForDeletes();
  }

  public long keptForDeletes() {
    return capacity() / 64;
  }

  /** Returns what is left once the sealed memtables have been flushed. */
  public long unclaimed() {
    return zones == null ? Long.MAX_VALUE : background.read(() -> zones.available() - unflushed);
  }

  /** Returns what puts may take. What running jobs have written so far comes out of headroom. */
  public long spare() {
    return background.read(
        () -> unclaimed() - Math.max(0, headroom() - reserved) - keptForDeletes());
  }

  private long leastHeadroom() {
    return Math.min(capacity() / 8, HEADROOM_TABLES * tableSize);
  }

  private long headroom() {
    Tree tree = catalog.contents().tree();
    if (tree != measured) {
      headroom = Math.max(leastHeadroom(), Math.min(capacity() / 3, strategy.largestPlan(tree)));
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
   */
  boolean tryStart(Lane lane, long bytes, Runnable work, Runnable after) {
    if (background.compactions.running + background.reclaims.running == 0) {
      reserved = 0; // A full heap may have come between reserving and starting.
    }
    boolean alone = reserved == 0 && background.cleanups.running == 0;
    if (bytes > 0 && !alone && unclaimed() - reserved < bytes) {
      return false;
    }
    reserved += bytes;
    background.start(
        lane,
        work,
        () -> {
          reserved -= bytes;
          after.run();
        });
    return true;
  }
}
