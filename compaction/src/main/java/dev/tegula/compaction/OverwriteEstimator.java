package dev.tegula.compaction;

import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;

/**
 * Estimates how much of a DTable of the last level is dead. Metadata cannot say which appended keys
 * are new, so it learns the share that are not from the merges that it sees.
 */
final class OverwriteEstimator {
  private record ObservedMerge(DTable table, long entries, long appended) {}

  private final List<ObservedMerge> merges = new ArrayList<>();

  /** Starts by fearing the worst, which one early merge corrects. */
  private double overwrites = 1;

  /** Returns the share that a merge would drop. Each tombstone takes another entry with it. */
  double share(DTable table) {
    long entries = entries(table.segments());
    long tombstones = appended(table).stream().mapToLong(Run::tombstones).sum();
    double dead = (entries(appended(table)) - tombstones) * overwrites + 2.0 * tombstones;
    return Math.min(1, dead / Math.max(1, entries));
  }

  private static List<Run> appended(DTable table) {
    return table.segments().stream().skip(1).toList();
  }

  private static long entries(List<Run> runs) {
    return runs.stream().mapToLong(Run::entries).sum();
  }

  /** Notes a DTable that is about to be merged. */
  void watch(DTable table) {
    if (table.segments().size() > 1
        && table.segments().stream().allMatch(run -> run.tombstones() == 0)) {
      merges.add(new ObservedMerge(table, entries(table.segments()), entries(appended(table))));
    }
  }

  /** Learns from the merges that have ended. */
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
