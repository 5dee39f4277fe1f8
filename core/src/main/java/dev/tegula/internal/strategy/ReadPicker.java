package dev.tegula.internal.strategy;

import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadCredit;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.Optional;

/**
 * Merges the key ranges of a tiered tree in which reads have wasted as much time as the merge
 * takes. The credit for that belongs to the oldest run of the range's top node. So it is lost
 * whenever writes push the node down, and only a range that is read much more than it is written
 * becomes leveled.
 */
final class ReadPicker {
  /** A leveled tree has at least this many runs over most keys, so they earn no credit. */
  private static final int FREE_RUNS = 2;

  /** The bytes of compaction that take as long as probing a filter, and as seeking in a table. */
  private static final int PROBE_COST = 64;

  private static final int SEEK_COST = 1024;

  /** How many times more each costs when blocks come from the device. */
  private static final int COLD_FACTOR = 16;

  private final Tiering tiering;
  private final long tableSize;
  private final ReadCredit credit = new ReadCredit();

  ReadPicker(Tiering tiering, Settings settings) {
    this.tiering = tiering;
    this.tableSize = settings.get(Shape.TABLE_SIZE);
  }

  void add(Tree tree, ReadWatcher.Read read) {
    if (read.runs() <= FREE_RUNS) {
      return;
    }
    long cost = (read.isScan() ? SEEK_COST : PROBE_COST) * (read.isCold() ? COLD_FACTOR : 1L);
    Span key = new Span(read.key(), read.key());
    for (int level = 0; level < tree.depth(); level++) {
      for (Node node : tree.level(level).overlapping(key)) {
        // A lone run in level 0 may be tiny, and span many ranges that can be merged without it.
        if (level > 0 || node.runs().size() > 1) {
          long price = subtreeToMerge(tree, level, node).map(Subtree::bytes).orElse(node.bytes());
          credit.add(
              node.runs().get(node.runs().size() - 1),
              cost * (read.runs() - FREE_RUNS) * read.weight(),
              price);
          return;
        }
      }
    }
  }

  Optional<Plan> pick(Tree tree) {
    for (Run run : credit.due(tree)) {
      int level = tree.levelOf(run).orElseThrow();
      Node node = tree.level(level).overlapping(run.span()).get(0);
      Optional<Subtree> subtree = subtreeToMerge(tree, level, node);
      if (subtree.isPresent() && subtree.get().runs().size() == 1) {
        credit.spend(run); // The reads were of runs that have been merged since.
        continue;
      }
      Optional<Plan> plan =
          subtree.isPresent()
              ? tiering.merge(tree, subtree.get())
              : isSmallStack(node)
                  ? Tiering.mergeInPlace(tree, level, node.runs())
                  : tiering.pushDown(tree, level, node);
      if (plan.isPresent()) {
        credit.spend(run);
        return plan;
      }
    }
    return Optional.empty();
  }

  /** Returns a node's subtree, unless that is huge or merging the node alone costs far less. */
  private Optional<Subtree> subtreeToMerge(Tree tree, int level, Node node) {
    return tiering
        .subtree(tree, level, node)
        .filter(subtree -> !isSmallStack(node) || subtree.bytes() < 4 * node.bytes());
  }

  private boolean isSmallStack(Node node) {
    return node.runs().size() > 1 && node.bytes() <= tableSize;
  }
}
