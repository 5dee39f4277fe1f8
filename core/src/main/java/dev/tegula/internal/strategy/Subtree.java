package dev.tegula.internal.strategy;

import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A node and all that lies beneath it. Merging these runs leaves one version of each of their keys.
 *
 * @param deepest the deepest level that has one of the runs
 * @param deadBytes about how many of the bytes that merge would drop
 */
record Subtree(int level, Node root, List<Run> runs, int deepest, long bytes, long deadBytes) {
  /**
   * Returns a node's subtree, or nothing if the node has descendants and the total exceeds {@code
   * mostBytes}.
   */
  static Optional<Subtree> of(Tree tree, int level, Node root, long mostBytes) {
    List<Run> runs = new ArrayList<>(root.runs());
    Span span = root.span();
    long bytes = root.bytes();
    int deepest = level;
    for (int below = level + 1; below < tree.depth(); below++) {
      for (Node node : tree.level(below).overlapping(span)) {
        bytes += node.bytes();
        if (bytes > mostBytes) {
          return Optional.empty();
        }
        runs.addAll(node.runs());
        span = span.union(node.span());
        deepest = below;
      }
    }
    long dead = runs.stream().mapToLong(Run::obsoletedBytes).sum();
    return Optional.of(new Subtree(level, root, runs, deepest, bytes, Math.min(dead, bytes)));
  }

  boolean isLeaf() {
    return deepest == level;
  }

  /** Returns the bytes that a merge would free for each that it writes. */
  double gain() {
    return (double) deadBytes / Math.max(1, bytes - deadBytes);
  }
}
