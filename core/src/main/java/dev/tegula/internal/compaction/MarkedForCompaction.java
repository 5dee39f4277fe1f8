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

  /** Plans the next run that is still in the tree and not skipped. */
  Optional<Compaction> take(Tree tree, Predicate<Run> skipped) {
    for (Mark mark = due.poll(); mark != null; mark = due.poll()) {
      if (tree.levelOf(mark.run).isPresent() && !skipped.test(mark.run)) {
        boolean converts =
            inSameFile(mark.run, tree).stream().anyMatch(run -> canConvert(run, conversion));
        CheckedPlan plan =
            rewrite(mark.run, tree, converts ? Plan.Reason.REQUEST : Plan.Reason.GARBAGE);
        return Optional.of(new Compaction(plan, converts ? conversion : null, mark.dropsReplaced));
      }
    }
    return Optional.empty();
  }

  boolean canConvert(Run run, BlobConverter.Rule rule) {
    return rule.isBrokenBy(run) && rule.fitsIn(space);
  }

  /** Plans the rewrite of a run of the tree, with the others in its file. */
  CheckedPlan rewrite(Run run, Tree tree, Plan.Reason reason) {
    Plan.Output output =
        new Plan.Output(
            Key.FIRST, tree.levelOf(run).orElseThrow(), Math.max(tableSize, run.bytes()));
    return CheckedPlan.of(new Plan.Merge(inSameFile(run, tree), List.of(output), reason), tree);
  }

  private static List<Run> inSameFile(Run run, Tree tree) {
    return tree.level(tree.levelOf(run).orElseThrow()).runs().stream()
        .filter(other -> other.file() == run.file())
        .toList();
  }
}
