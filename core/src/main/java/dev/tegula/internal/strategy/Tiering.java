package dev.tegula.internal.strategy;

import com.google.common.primitives.Longs;
import dev.tegula.spi.Key;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zoning;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The shape of a tree whose nodes are stacks of runs, and the plans that change it. As in the
 * LWC-tree, a node goes down by being cut at its children's bounds and appended to them, so a byte
 * is written about once in each level. Each method returns nothing if running plans are in the way.
 */
final class Tiering {
  /** Pieces in level 1 are this many times smaller than a table. They double with each level. */
  private static final int PIECES_IN_TABLE = 8;

  /** A piece is not worth a file if it is this many times smaller than it should be. */
  private static final int TINY = 4;

  /** Merges run side by side while the tree is this many times their size. */
  private static final int MERGED_AT_ONCE = 5;

  /** The number of runs at which a node is full. */
  final int maxRuns;

  private final long tableSize;
  private final long level1Nodes;

  Tiering(Settings settings) {
    tableSize = settings.get(Shape.TABLE_SIZE);
    maxRuns = Math.min(settings.get(Shape.LEVEL_GROWTH), 16);
    level1Nodes = Longs.constrainToRange(4 * settings.get(Shape.LEVEL_BASE) / tableSize, 4, 64);
  }

  /** Returns how many nodes a level may have, which bounds the pieces that are cut for it. */
  double maxNodes(int level) {
    return level1Nodes * Math.pow(maxRuns, level - 1);
  }

  /**
   * Returns the level for merged subtrees, which has room for twice the tree. It is never level 1,
   * where a flush could land on a node while that is being split, and join its parts again.
   */
  private int lastLevel(Tree tree) {
    int level = 2;
    while (maxNodes(level) < 2.0 * tree.bytes() / tableSize && level < Tree.MAX_DEPTH - 1) {
      level++;
    }
    return level;
  }

  /** Returns the size of the largest subtree that is merged in one step. */
  long maxSubtree(Tree tree) {
    return Longs.constrainToRange(tree.bytes() / 12, 6 * tableSize, 12 * tableSize);
  }

  Optional<Subtree> subtree(Tree tree, int level, Node node) {
    return Subtree.of(tree, level, node, maxSubtree(tree));
  }

  private double pieceSize(int level) {
    return Math.min(
        (double) tableSize, Math.scalb((double) tableSize / PIECES_IN_TABLE, level - 1));
  }

  /** Returns whether zones would pad the pieces of level 1 by no more than a quarter. */
  boolean suitsBlocks(Tree tree) {
    return pieceSize(1) >= 2.0 * blockBytes(tree);
  }

  /** Returns the padding that a cut would take, if it gave a piece to every node. */
  static long mostPadding(Tree tree) {
    return blockBytes(tree)
        * IntStream.range(1, tree.depth())
            .mapToLong(level -> tree.level(level).nodes().size())
            .sum();
  }

  private static long blockBytes(Tree tree) {
    return tree.zoning().map(Zoning::blockBytes).orElse(0);
  }

  /**
   * Returns whether data of this size is enough to give a piece to each node that it overlaps in
   * level 1. It must not land on a wide node that is being pushed down, or the level would stay
   * undivided.
   */
  boolean suitsLevel1(Tree tree, Span span, long bytes) {
    int nodes = tree.level(1).overlapping(span).size();
    boolean isWide = bytes >= nodes * pieceSize(1) * TINY;
    double least = Math.max(pieceSize(1) / TINY, 2.0 * blockBytes(tree));
    return bytes >= (nodes + 1) * least && !(isWide && isBusy(tree, 1, span));
  }

  /** Returns the outputs that append data of this span and size to a level. */
  List<Plan.Output> outputs(Tree tree, int level, Span span, long bytes) {
    // A piece of about a table's size is not split, as that would leave a tiny run beside it.
    long runBytes = tableSize + tableSize / 2;
    return Guards.of(tree, level, span, bytes / pieceSize(level)).stream()
        .map(guard -> new Plan.Output(guard, level, runBytes))
        .toList();
  }

  /** Appends a node to the next level. It is moved, if it need be neither cut nor merged. */
  Optional<Plan> pushDown(Tree tree, int level, Node node) {
    if (isBusy(tree, node.runs()) || (level > 0 && isBusy(tree, level + 1, node.span()))) {
      return Optional.empty();
    }
    List<Plan.Output> outputs = outputs(tree, level + 1, node.span(), node.bytes());
    return Optional.of(
        outputs.size() == 1 && node.runs().size() < maxRuns
            ? new Plan.Move(node.runs(), level + 1)
            : new Plan.Merge(node.runs(), outputs));
  }

  /**
   * Merges a subtree into tables that do not overlap. It waits while the level above is busy there,
   * since a piece appended from it would join them into one node again.
   */
  Optional<Plan> merge(Tree tree, Subtree subtree) {
    int level = subtree.level();
    if (isBusy(tree, subtree.runs())
        || !hasRoomFor(tree, subtree.bytes())
        || (level > 1 && isBusy(tree, level - 1, subtree.root().span()))) {
      return Optional.empty();
    }
    Plan.Output output =
        new Plan.Output(Key.FIRST, Math.max(subtree.deepest(), lastLevel(tree)), tableSize);
    return Optional.of(new Plan.Merge(subtree.runs(), List.of(output)));
  }

  /** A merge's inputs and outputs both take space until it ends, so large ones take turns. */
  private static boolean hasRoomFor(Tree tree, long bytes) {
    long busy = IntStream.range(0, tree.depth()).mapToLong(tree::busyBytes).sum();
    return busy == 0 || busy + bytes <= tree.bytes() / MERGED_AT_ONCE;
  }

  /** Merges some runs of a node into one, which stays there. */
  static Optional<Plan> mergeInPlace(Tree tree, int level, List<Run> runs) {
    Plan.Output output = new Plan.Output(Key.FIRST, level, Long.MAX_VALUE);
    return isBusy(tree, runs)
        ? Optional.empty()
        : Optional.of(new Plan.Merge(runs, List.of(output)));
  }

  /**
   * Returns the newest runs of a full node, if they are at least half its runs and lie on one of
   * twice their size. Merging those makes room, and spares the large run.
   */
  List<Run> smallRuns(Node node) {
    long bytes = 0;
    for (int i = 0; i < node.runs().size(); i++) {
      if (i >= Math.max(2, maxRuns / 2) && node.runs().get(i).bytes() >= 2 * bytes) {
        return node.runs().subList(0, i);
      }
      bytes += node.runs().get(i).bytes();
    }
    return List.of();
  }

  static boolean isBusy(Tree tree, List<Run> runs) {
    return runs.stream().anyMatch(tree::isBusy);
  }

  private static boolean isBusy(Tree tree, int level, Span span) {
    return tree.level(level).overlapping(span).stream().anyMatch(node -> isBusy(tree, node.runs()));
  }
}
