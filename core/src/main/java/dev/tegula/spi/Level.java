package dev.tegula.spi;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** An immutable level of the tree: its runs, gathered into nodes over disjoint spans. */
public final class Level {
  static final Level EMPTY = of(List.of());

  private final List<Run> runs;
  private final List<Node> nodes;
  private final long bytes;

  private Level(List<Run> runs, List<Node> nodes) {
    this.runs = runs;
    this.nodes = nodes;
    this.bytes = runs.stream().mapToLong(Run::bytes).sum();
  }

  /** Returns the level of these runs, in which those that overlap share a node. */
  public static Level of(Collection<Run> runs) {
    List<Run> sorted =
        runs.stream().sorted(Comparator.comparing(run -> run.span().first())).toList();
    List<Node> nodes = new ArrayList<>();
    int end = 0;
    while (end < sorted.size()) {
      int start = end;
      Span span = sorted.get(end++).span();
      while (end < sorted.size() && span.overlaps(sorted.get(end).span())) {
        span = span.union(sorted.get(end++).span());
      }
      List<Run> stack = new ArrayList<>(sorted.subList(start, end));
      stack.sort((a, b) -> Long.compare(b.newestSequence(), a.newestSequence()));
      nodes.add(new Node(span, stack));
    }
    return new Level(sorted, List.copyOf(nodes));
  }

  /** Returns every run, ordered by first key. */
  public List<Run> runs() {
    return runs;
  }

  /** Returns the nodes, in key order. */
  public List<Node> nodes() {
    return nodes;
  }

  /** Returns the size of all the runs. */
  public long bytes() {
    return bytes;
  }

  /** Returns the nodes that overlap the span, in key order. */
  public List<Node> overlapping(Span span) {
    return nodes.subList(
        firstNode(node -> !node.span().last().isBefore(span.first())),
        firstNode(node -> span.last().isBefore(node.span().first())));
  }

  /** Returns the nodes that do not end before a key, in key order. */
  public List<Node> from(Key key) {
    return nodes.subList(firstNode(node -> !node.span().last().isBefore(key)), nodes.size());
  }

  private int firstNode(Predicate<Node> reached) {
    int low = 0;
    int high = nodes.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reached.test(nodes.get(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
