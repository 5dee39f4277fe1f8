package dev.tegula.internal.engine;

import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;

/**
 * Reads the current sizes and counts of a store, summed over all its keyspaces. Safe from any
 * thread, even after close.
 */
public record Gauges(Keyspaces keyspaces, Snapshots snapshots, SpaceManager space) {
  private long sum(ToLongFunction<LsmTree> gauge) {
    return keyspaces.all().stream().mapToLong(gauge).sum();
  }

  private static TreeState stateOf(LsmTree tree) {
    return tree.versions.current().state();
  }

  public List<Tree> trees() {
    return keyspaces.all().stream().map(tree -> stateOf(tree).tree()).toList();
  }

  public int memtables() {
    return (int) sum(tree -> tree.readStates.memtables());
  }

  public long memtableBytes() {
    return sum(tree -> tree.readStates.memtableBytes());
  }

  public long liveBlobBytes() {
    return sum(tree -> blobBytes(stateOf(tree), (file, live) -> live));
  }

  public long deadBlobBytes() {
    return sum(tree -> blobBytes(stateOf(tree), (file, live) -> file - live));
  }

  private static long blobBytes(TreeState state, LongBinaryOperator ofSizeAndLive) {
    return state.blobs().stream()
        .mapToLong(file -> ofSizeAndLive.applyAsLong(file.bytes(), state.garbage().liveIn(file)))
        .sum();
  }

  public int damagedFiles() {
    return (int) sum(LsmTree::damagedFiles);
  }

  public int cursors() {
    return (int) sum(tree -> tree.reads.openScans());
  }

  public int rangeTombstones() {
    return (int) sum(tree -> stateOf(tree).ranges().list().size());
  }

  /** Counts a key once for each table that has it, and each tombstone against one key. */
  public static long keys(LsmTree tree) {
    long inTables =
        stateOf(tree).tree().runs().mapToLong(run -> run.keys() - 2 * run.tombstones()).sum();
    return Math.max(0, inTables + tree.readStates.memtableKeys());
  }

  public static long bytes(LsmTree tree) {
    return stateOf(tree).bytes();
  }

  /** Returns the live share of the zones that are writing or full, or zero if there are none. */
  public static double utilisation(List<Zone> zones) {
    List<Zone> used =
        zones.stream()
            .filter(zone -> zone.state() == Zone.State.WRITING || zone.state() == Zone.State.FULL)
            .toList();
    return (double) used.stream().mapToLong(Zone::live).sum()
        / Math.max(1, used.stream().mapToLong(Zone::capacity).sum());
  }
}
