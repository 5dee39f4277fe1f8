package dev.tegula.spi;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides what to compact. A strategy sees metadata only, does no I/O, and answers with data.
 *
 * <p>The engine calls it from one thread at a time, whenever the tree changes, and expects a prompt
 * answer. It checks each plan, runs it and commits it atomically, so a wrong plan fails but never
 * loses data.
 */
public interface CompactionStrategy {
  /** Returns the most urgent work that touches no busy run, or nothing if none is due. */
  Optional<Plan> next(Tree tree);

  /**
   * Returns the next step of a full compaction. The engine keeps asking until it gets nothing while
   * no run is busy. By then, all that was overwritten or deleted before the horizon must be gone.
   */
  Optional<Plan> purge(Tree tree, Horizon horizon);

  /**
   * Receives the garbage that a sample found. If snapshots kept some entries alive, the sample is
   * reported again once they have closed.
   */
  default void sampled(Plan.Sample sample, Waste waste) {}

  /** Returns whether writers should wait for compaction before they fill another memtable. */
  boolean stalls(Tree tree);

  /**
   * Returns how far compaction is behind, from 0 to 1. Writers pause for that share of their time,
   * so a debt that rises before the strategy {@link #stalls} spares them a long wait.
   */
  default double debt(Tree tree) {
    return 0;
  }

  /**
   * Returns the level for a newly flushed run. The engine keeps the run above the first level in
   * which it overlaps anything, or in level 0.
   */
  default int levelFor(Tree tree, Span span) {
    return 0;
  }

  /**
   * Returns how to split a flush of about {@code bytes} bytes into runs. An empty list means one
   * run, placed by {@link #levelFor}.
   *
   * <p>Each run goes to the level of its output. If it overlaps a node in a higher level, it joins
   * the first such node instead. Every run gets its own file, whatever {@link Plan.Home} the output
   * names.
   */
  default List<Plan.Output> flushOutputs(Tree tree, Span span, long bytes) {
    return List.of();
  }

  /**
   * Returns the most bytes that one plan might write, for this tree or one soon after. Zoned
   * storage reserves that much for compaction, up to half its capacity. The default assumes that a
   * node is merged with the nodes that it overlaps in the next level, and with its neighbours that
   * overlap those.
   */
  default long largestPlan(Tree tree) {
    long largest = tree.level(0).bytes() + tree.level(1).bytes();
    for (int level = 1; level < tree.depth(); level++) {
      for (Node node : tree.level(level).nodes()) {
        List<Node> below = tree.level(level + 1).overlapping(node.span());
        Span span = below.stream().map(Node::span).reduce(node.span(), Span::union);
        long bytes =
            Stream.concat(below.stream(), tree.level(level).overlapping(span).stream())
                .mapToLong(Node::bytes)
                .sum();
        largest = Math.max(largest, bytes);
      }
    }
    return largest;
  }
}
