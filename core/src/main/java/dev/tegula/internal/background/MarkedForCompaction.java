package dev.tegula.internal.background;

import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Runs that are to be rewritten where they are, which is in order under any strategy. Guarded by
 * {@link JobScheduler}'s lock.
 */
final class MarkedForCompaction {
  final BlobConverter.Rule conversion;

  private final long tableSize;
  private final Deque<Run> due = new ArrayDeque<>();
  private boolean urgent;

  MarkedForCompaction(int threshold, long tableSize) {
    this.conversion = new BlobConverter.Rule(threshold, SpaceManager.CONVERSION_TABLES * tableSize);
    this.tableSize = tableSize;
  }

  void replace(List<Run> runs, boolean beforeOtherWork) {
    due.clear();
    due.addAll(runs);
    urgent = beforeOtherWork;
  }

  boolean isUrgent() {
    return urgent && !due.isEmpty();
  }

  /** Takes the next that is still in the tree. Those that share its file go along, to free that. */
  Optional<Plan> take(Tree tree) {
    for (Run run = due.poll(); run != null; run = due.poll()) {
      OptionalInt level = tree.levelOf(run);
      if (level.isPresent()) {
        long file = run.file();
        List<Run> inputs =
            tree.level(level.getAsInt()).runs().stream()
                .filter(other -> other.file() == file)
                .toList();
        return Optional.of(
            new Plan.Merge(
                inputs,
                List.of(
                    new Plan.Output(
                        Key.FIRST, level.getAsInt(), Math.max(tableSize, run.bytes())))));
      }
    }
    return Optional.empty();
  }
}
