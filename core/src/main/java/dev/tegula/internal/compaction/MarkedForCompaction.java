package dev.tegula.internal.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Runs to rewrite within their level, which is safe under any strategy. The picker owns this. */
final class MarkedForCompaction {
  final BlobConverter.Rule conversion;

  private final long tableSize;
  private final Deque<Run> due = new ArrayDeque<>();
  private boolean urgent;

  MarkedForCompaction(int threshold, long tableSize) {
    this.conversion = BlobConverter.Rule.of(threshold, tableSize);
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

  /** Plans the next run that is still in the tree, along with the others in its file. */
  Optional<Plan> take(Tree tree) {
    for (Run run = due.poll(); run != null; run = due.poll()) {
      OptionalInt level = tree.levelOf(run);
      if (level.isPresent()) {
        long file = run.file();
        List<Run> inputs =
            tree.level(level.getAsInt()).runs().stream()
                .filter(other -> other.file() == file)
                .toList();
        long size = Math.max(tableSize, run.bytes());
        return Optional.of(
            new Plan.Merge(inputs, List.of(new Plan.Output(Key.FIRST, level.getAsInt(), size))));
      }
    }
    return Optional.empty();
  }
}
