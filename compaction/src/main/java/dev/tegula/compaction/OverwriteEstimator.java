package dev.tegula.compaction;

import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;

/**
 * Estimates the garbage in a DTable of the last level. Metadata does not show whether an appended
 * key is new or an overwrite, so this class learns the fraction of overwrites by comparing entry
 * counts before and after merges.
 */
final class OverwriteEstimator {
  private static final double RARE = 0.05;

  private record ObservedMerge(DTable table, long entries, long appended) {}

  private final List<ObservedMerge> merges = new ArrayList<>();

  /**
   * The estimated fraction of appended entries that are overwrites. It starts at the worst case,
   * and each merge moves it halfway to what was observed.
   */
  private double overwrites = 1;

  /**
   * Returns the fraction of entries that a merge would drop. A tombstone counts twice, since it
   * also removes an older entry.
   */
  double share(DTable table) {
    long entries = entries(table.segments());
    long tombstones = appended(table).stream().mapToLong(Run::tombstones).sum();
    double dead = (entries(appended(table)) - tombstones) * overwrites + 2.0 * tombstones;
    return Math.min(1, dead / Math.max(1, entries));
  }

  /**
   * Returns whether overwrites are rare: under 5% by the current estimate, with no tombstones in
   * the given runs.
   */
  boolean isRare(List<Run> runs) {
    return overwrites < RARE && runs.stream().allMatch(run -> run.tombstones() == 0);
  }

  private static List<Run> appended(DTable table) {
    return table.segments().stream().skip(1).toList();
  }

  private static long entries(List<Run> runs) {
    return runs.stream().mapToLong(Run::entries).sum();
  }

  /**
   * Records the entry counts of a DTable that is about to be merged. One with tombstones is
   * ignored, as they would distort the estimate.
   */
  void watch(DTable table) {
    if (table.segments().size() > 1
        && table.segments().stream().allMatch(run -> run.tombstones() == 0)) {
      merges.add(new ObservedMerge(table, entries(table.segments()), entries(appended(table))));
    }
  }

  /** Updates the estimate from the merges that have committed, and forgets those that failed. */
  void checkFinished(Tree tree) {
    for (ObservedMerge merge : List.copyOf(merges)) {
      Run input = merge.table.newest();
      if (tree.levelOf(input).isEmpty()) {
        long left =
            tree.level(merge.table.level()).overlapping(merge.table.span()).stream()
                .mapToLong(node -> entries(node.runs()))
                .sum();
        overwrites =
            (overwrites + Math.max(0, (double) (merge.entries - left) / merge.appended)) / 2;
        merges.remove(merge);
      } else if (!tree.isBusy(input)) {
        merges.remove(merge);
      }
    }
  }
}
