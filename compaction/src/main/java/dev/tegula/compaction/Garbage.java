package dev.tegula.compaction;

import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;

/**
 * Estimates how much of a DTable of the last level is dead. Metadata cannot say which appended keys
 * are new, so it learns the share that are not from the merges that it sees.
 */
final class Garbage {
  private record Trial(DTable table, long entries, long appended) {}

  private final List<Trial> trials = new ArrayList<>();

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
      trials.add(new Trial(table, entries(table.segments()), entries(appended(table))));
    }
  }

  /** Learns from the merges that have ended. */
  void settle(Tree tree) {
    for (Trial trial : List.copyOf(trials)) {
      Run witness = trial.table.newest();
      if (tree.levelOf(witness).isEmpty()) {
        long left =
            tree.level(trial.table.level()).overlapping(trial.table.span()).stream()
                .mapToLong(node -> entries(node.runs()))
                .sum();
        overwrites =
            (overwrites + Math.max(0, (double) (trial.entries - left) / trial.appended)) / 2;
        trials.remove(trial);
      } else if (!tree.isBusy(witness)) {
        trials.remove(trial);
      }
    }
  }
}
