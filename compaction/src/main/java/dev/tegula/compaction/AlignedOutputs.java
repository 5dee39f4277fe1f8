package dev.tegula.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts the output of a merge where the nodes of the level below it start. A table that ends in the
 * middle of such a node would have all of it rewritten twice: once for itself, and once for its
 * neighbour.
 */
record AlignedOutputs(long tableSize) {
  /** A table may overlap this many tables' bytes of the next level, as in {@link Leveling}. */
  private static final int MAX_OVERLAP_TABLES = 10;

  /** Returns a plan that takes a node down to a level, with its cuts aligned. */
  Plan of(Tree tree, Plan plan, int level) {
    List<Node> below = tree.level(level + 1).overlapping(Span.covering(plan.inputs()));
    long bytes = plan.inputs().stream().mapToLong(Run::bytes).sum();
    long overlap = below.stream().mapToLong(Node::bytes).sum();
    if (!(plan instanceof Plan.Merge) || overlap < bytes) {
      return plan;
    }
    // Keys are taken to be spread as they are below. If they are not, the size limit still bounds
    // each table.
    double overlapOfTable = tableSize * Math.min(MAX_OVERLAP_TABLES, (double) overlap / bytes);
    long limit = tableSize + tableSize / 2;
    List<Plan.Output> outputs = new ArrayList<>(List.of(new Plan.Output(Key.FIRST, level, limit)));
    long passed = 0;
    for (Node node : below) {
      if (passed > 0 && passed + node.bytes() / 2.0 > overlapOfTable) {
        outputs.add(new Plan.Output(node.span().first(), level, limit));
        passed = 0;
      }
      passed += node.bytes();
    }
    return new Plan.Merge(plan.inputs(), outputs);
  }
}
