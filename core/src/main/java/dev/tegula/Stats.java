package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The statistics of a store at one moment. Immutable. Totals count from when the store was opened.
 * Every figure except {@link #keyspaces} covers all keyspaces together.
 */
public final class Stats {
  /** A kind of call to a store or its snapshots. Later releases may add more. */
  public enum Operation {
    /** Reading one key, or several with {@code getAll}. */
    GET,
    /** Setting one key. */
    PUT,
    /** Removing one key. */
    DELETE,
    /** Replacing a value by a function of it. */
    UPDATE,
    /** Applying a batch, committing a transaction, or deleting a range. */
    WRITE,
    /** Opening a cursor. */
    SCAN,

    /** Writing a merge operand. */
    MERGE
  }

  /** Why bytes were written to storage. Later releases may add more. */
  public enum Cause {
    /** Appending to the log (WAL). */
    LOG,
    /** Flushing memtables, and copying their separated values if the log is not kept for them. */
    FLUSH,
    /** Merging tables. */
    COMPACTION,
    /** Rewriting a value (blob) file or a table on its own, to drop its garbage. */
    RELOCATION,
    /** Recording version edits in the manifest. */
    MANIFEST,
    /** Zone garbage collection: copying live files out of a zone, so that it can be reset. */
    CLEANING,
    /**
     * Padding writes to the block size of a zoned device and journaling where its files are, or
     * filling the reserve file of a directory.
     */
    PADDING
  }

  /** Where a compaction puts an output table, relative to the highest level that it reads. */
  public enum Route {
    /** In that same level. */
    KEPT,
    /** In the next level. */
    NEXT,
    /** Two or more levels down, where it overlaps no input. */
    DUMPED,
    /** Two or more levels down, merged with inputs from that level. */
    PASSED
  }

  /** Why writers had to wait. Later releases may add more. */
  public enum Stall {
    /** Every memtable was full, and waiting to be flushed. */
    MEMTABLES,
    /** Writers were held back until compaction, or the collection of values, caught up. */
    COMPACTION,
    /** After a crash or a failed write, memtables had to be flushed before a new log (WAL). */
    LOG,
    /** The disk or the zones were nearly full, and garbage had to be reclaimed first. */
    SPACE,
    /**
     * The memtable memory that stores share was used up. That is their {@link Budget}, or the
     * process-wide limit for stores without one.
     */
    BUDGET
  }

  /**
   * The state of one keyspace.
   *
   * @param keys about how many keys it has. A key that was overwritten counts again until
   *     compaction meets it, so {@code Keyspace.estimate} is closer
   * @param bytes the size of its tables and value files
   * @param backlogBytes about how many of its bytes are waiting for compaction
   */
  public record KeyspaceStats(long keys, long bytes, long backlogBytes) {}

  record Totals(
      ToLongFunction<Operation> operations,
      ToLongFunction<Operation> timedOperations,
      ToLongFunction<Operation> timedNanos,
      ToLongFunction<Cause> bytesWritten,
      ToLongFunction<Route> routed,
      ToLongFunction<Plan.Reason> compacted,
      ToLongFunction<Stall> stalls,
      ToLongFunction<Stall> stallNanos,
      long userBytes,
      long filterNegatives,
      long filterPositives,
      long filterFalsePositives,
      long flushes,
      long compactions,
      long failures,
      long conflicts,
      long leaks) {}

  record State(
      List<Tree> trees,
      Map<String, KeyspaceStats> keyspaces,
      int memtables,
      long memtableBytes,
      long liveValueBytes,
      long deadValueBytes,
      int damagedFiles,
      int snapshots,
      int cursors,
      int rangeDeletes,
      List<Zone> zones,
      double zoneUtilisation,
      long zoneResets,
      long usableBytes) {}

  private final Totals totals;
  private final State state;

  Stats(Totals totals, State state) {
    this.totals = totals;
    this.state = state;
  }

  /** Returns how many calls of a kind have succeeded. */
  public long operations(Operation operation) {
    return totals.operations.applyAsLong(operation);
  }

  /**
   * Returns the mean time of the calls that were timed, or zero if none was. With a meter registry
   * all are timed, and otherwise one in 128.
   */
  public Duration meanLatency(Operation operation) {
    return Duration.ofNanos(
        totals.timedNanos.applyAsLong(operation)
            / Math.max(1, totals.timedOperations.applyAsLong(operation)));
  }

  /** Returns the bytes of the keys and values that the application wrote. */
  public long userBytes() {
    return totals.userBytes;
  }

  /** Returns the bytes written to storage. */
  public long bytesWritten() {
    return Arrays.stream(Cause.values()).mapToLong(totals.bytesWritten).sum();
  }

  /** Returns the bytes written to storage for one cause. */
  public long bytesWritten(Cause cause) {
    return totals.bytesWritten.applyAsLong(cause);
  }

  /** Returns the bytes of compaction output that took a route. */
  public long bytesRouted(Route route) {
    return totals.routed.applyAsLong(route);
  }

  /** Returns the bytes of the tables that compactions wrote for a reason. */
  public long bytesCompacted(Plan.Reason reason) {
    return totals.compacted.applyAsLong(reason);
  }

  /** Returns {@link #bytesWritten()} divided by {@link #userBytes}, or zero if that is zero. */
  public double writeAmplification() {
    return totals.userBytes == 0 ? 0 : (double) bytesWritten() / totals.userBytes;
  }

  /** Returns how often writers were made to wait for a reason. */
  public long stalls(Stall reason) {
    return totals.stalls.applyAsLong(reason);
  }

  /** Returns the total time that writers waited for a reason, not counting a wait in progress. */
  public Duration stallTime(Stall reason) {
    return Duration.ofNanos(totals.stallNanos.applyAsLong(reason));
  }

  /** Returns how often a Bloom filter ruled a table out, so that a get did not search it. */
  public long filterNegatives() {
    return totals.filterNegatives;
  }

  /** Returns how often a Bloom filter matched, and the table had the key. */
  public long filterPositives() {
    return totals.filterPositives;
  }

  /** Returns how often a Bloom filter matched, but the table did not have the key. */
  public long filterFalsePositives() {
    return totals.filterFalsePositives;
  }

  /** Returns how many flushes were completed. Each takes the memtables of all keyspaces. */
  public long flushes() {
    return totals.flushes;
  }

  /** Returns how many merging compactions were completed. */
  public long compactions() {
    return totals.compactions;
  }

  /** Returns how many background jobs failed. */
  public long failures() {
    return totals.failures;
  }

  /**
   * Returns how many damaged tables and value files background work has quarantined. While this is
   * above zero, some reads throw {@link CorruptionException}.
   */
  public int damagedFiles() {
    return state.damagedFiles;
  }

  /**
   * Returns how many transactions met a conflict, including those that {@code transact} ran again.
   */
  public long conflicts() {
    return totals.conflicts;
  }

  /**
   * Returns how many cursors, snapshots and transactions were released because no one had closed
   * them.
   */
  public long leaks() {
    return totals.leaks;
  }

  /** Returns how many range tombstones are kept because they may still hide table entries. */
  public int rangeDeletes() {
    return state.rangeDeletes;
  }

  /** Returns how many entries a level holds, old versions and tombstones included. */
  public long levelEntries(int level) {
    return levels(level).flatMap(each -> each.runs().stream()).mapToLong(Run::entries).sum();
  }

  /** Returns the number of levels, down to the deepest that holds anything. */
  public int levels() {
    return state.trees.stream().mapToInt(Tree::depth).reduce(0, Math::max);
  }

  /** Returns the number of runs (SSTables) in a level. */
  public int levelRuns(int level) {
    return levels(level).mapToInt(each -> each.runs().size()).sum();
  }

  /** Returns the size of a level on storage. */
  public long levelBytes(int level) {
    return levels(level).mapToLong(Level::bytes).sum();
  }

  private Stream<Level> levels(int level) {
    checkArgument(level >= 0, "There is no level %s. Levels count from 0.", level);
    return state.trees.stream().map(tree -> tree.level(level));
  }

  /** Returns the state of each keyspace, by name. The default keyspace has the empty name. */
  public Map<String, KeyspaceStats> keyspaces() {
    return state.keyspaces;
  }

  /** Returns how many memtables hold writes that are not yet in tables. */
  public int memtables() {
    return state.memtables;
  }

  /**
   * Returns the direct memory that memtables use, including flushed ones that cursors still pin.
   */
  public long memtableBytes() {
    return state.memtableBytes;
  }

  /** Returns the bytes of the value (blob) files that are not known to be garbage. */
  public long liveValueBytes() {
    return state.liveValueBytes;
  }

  /** Returns the bytes of the value (blob) files that flushed writes have made garbage. */
  public long deadValueBytes() {
    return state.deadValueBytes;
  }

  /** Returns every zone of the device, or none if the storage has no zones. */
  public List<Zone> zones() {
    return state.zones;
  }

  /**
   * Returns the fraction of the writing and full zones' capacity that holds live data, or zero if
   * there are no such zones.
   */
  public double zoneUtilisation() {
    return state.zoneUtilisation;
  }

  /** Returns how many zones have been reset. */
  public long zoneResets() {
    return state.zoneResets;
  }

  /**
   * Returns the size to which tables and value files can grow before puts are refused, or zero if
   * the storage has no zones. It leaves room for the largest compaction, and so can change with the
   * shape of the tree.
   */
  public long usableZoneBytes() {
    return state.usableBytes;
  }

  /** Returns how many snapshots and transactions are open. */
  public int snapshots() {
    return state.snapshots;
  }

  /** Returns how many cursors are open. */
  public int cursors() {
    return state.cursors;
  }

  /** Returns a human-readable summary, whose format may change. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "Stats[given=%d, written=%d, amplification=%.2f, flushes=%d, compactions=%d, failures=%d, damagedFiles=%d, stalls=%s, memtableBytes=%d, levels=%s]",
        totals.userBytes,
        bytesWritten(),
        writeAmplification(),
        totals.flushes,
        totals.compactions,
        totals.failures,
        state.damagedFiles,
        Arrays.stream(Stall.values())
            .map(reason -> reason + " " + stallTime(reason).toMillis() + " ms")
            .toList(),
        state.memtableBytes,
        IntStream.range(0, levels())
            .mapToObj(level -> levelRuns(level) + " runs of " + levelBytes(level) + " bytes")
            .toList());
  }
}
