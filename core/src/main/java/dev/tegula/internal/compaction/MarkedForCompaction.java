package dev.tegula.internal.compaction;

import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Runs to rewrite within their level, which is safe under any strategy. The picker owns this. */
final class MarkedForCompaction {
  /**
   * A run, whether its garbage includes entries that other tables hide, and the bytes expected to
   * go.
   */
  record Mark(Run run, boolean dropsReplaced, double gain) {}

  private final BlobConverter.Rule conversion;
  private final SpaceManager space;
  private final long tableSize;
  private final Deque<Mark> due = new ArrayDeque<>();
  private boolean urgent;

  MarkedForCompaction(BlobConverter.Rule conversion, SpaceManager space, long tableSize) {
    this.conversion = conversion;
    this.space = space;
    this.tableSize = tableSize;
  }

  void replace(List<Mark> marks, boolean beforeOtherWork) {
    due.clear();
    marks.stream().sorted(Comparator.comparingDouble(mark -> -mark.gain)).forEach(due::add);
    urgent = beforeOtherWork;
  }

  boolean isUrgent() {
    return urgent && !due.isEmpty();
  }

  /** Plans the next run that is still in the tree and not skipped, with the others in its file. */
  Optional<Compaction> take(Tree tree, Predicate<Run> skipped) {
    for (Mark mark = due.poll(); mark != null; mark = due.poll()) {
      OptionalInt level = tree.levelOf(mark.run);
      if (level.isPresent() && !skipped.test(mark.run)) {
        long file = mark.run.file();
        List<Run> inputs =
            tree.level(level.getAsInt()).runs().stream()
                .filter(other -> other.file() == file)
                .toList();
        long size = Math.max(tableSize, mark.run.bytes());
        Plan plan =
            new Plan.Merge(inputs, List.of(new Plan.Output(Key.FIRST, level.getAsInt(), size)));
        boolean converts =
            inputs.stream().anyMatch(conversion::isBrokenBy) && conversion.fitsIn(space);
        return Optional.of(
            new Compaction(
                CheckedPlan.of(plan, tree), converts ? conversion : null, mark.dropsReplaced));
      }
    }
    return Optional.empty();
  }
}
