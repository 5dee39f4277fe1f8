package dev.tegula.spi;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.tegula.internal.util.ChunkedList;
import dev.tegula.internal.util.Delta;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An immutable level of the tree: its runs (SSTables), grouped into non-overlapping nodes. */
public final class Level {
  static final Level EMPTY = of(List.of());

  /** The size of each node, capped at 2 GiB, which can be scanned without visiting the nodes. */
  final int[] nodeBytes;

  /** The number of runs in each node, likewise. */
  private final int[] nodeRuns;

  private final ChunkedList<Run> runs;
  private final ChunkedList<Node> nodes;
  private final long bytes;
  private final long obsoletedBytes;

  private Level(
      List<Run> runs,
      List<Node> nodes,
      int[] nodeBytes,
      int[] nodeRuns,
      long bytes,
      long obsoletedBytes) {
    this.runs = ChunkedList.copyOf(runs);
    this.nodes = ChunkedList.copyOf(nodes);
    this.nodeBytes = nodeBytes;
    this.nodeRuns = nodeRuns;
    this.bytes = bytes;
    this.obsoletedBytes = obsoletedBytes;
  }

  /** Returns the level of these runs, in which those that overlap share a node. */
  public static Level of(Collection<Run> runs) {
    return runs instanceof Delta<Run> delta && delta.source instanceof Level before
        ? before.apply(delta)
        : build(runs.stream());
  }

  private static Level build(Stream<Run> runs) {
    Run[] sorted = runs.sorted(Comparator.comparing(run -> run.span().first())).toArray(Run[]::new);
    List<Node> nodes = new ArrayList<>();
    int end = 0;
    while (end < sorted.length) {
      int start = end;
      Span span = sorted[end++].span();
      while (end < sorted.length && span.overlaps(sorted[end].span())) {
        span = span.union(sorted[end++].span());
      }
      Run[] stack = Arrays.copyOfRange(sorted, start, end);
      Arrays.sort(stack, (a, b) -> Long.compare(b.newestSequence(), a.newestSequence()));
      nodes.add(new Node(span, List.of(stack)));
    }
    return new Level(
        Arrays.asList(sorted),
        nodes,
        nodes.stream().mapToInt(node -> Ints.saturatedCast(node.bytes())).toArray(),
        nodes.stream().mapToInt(node -> node.runs().size()).toArray(),
        nodes.stream().mapToLong(Node::bytes).sum(),
        Arrays.stream(sorted).mapToLong(Run::obsoletedBytes).sum());
  }

  /** Rebuilds only the nodes within the span of an edit. The others are shared with this level. */
  private Level apply(Delta<Run> delta) {
    Span span = Span.covering(ImmutableList.copyOf(Iterables.concat(delta.removed, delta.added)));
    int from = firstEndingFrom(span.first());
    int to = firstStartingAfter(span.last());
    List<Run> before = runs.subList(firstRunOf(from), firstRunOf(to));
    Level after = build(delta.applyTo(before));
    return new Level(
        runs.replace(firstRunOf(from), firstRunOf(to), after.runs),
        nodes.replace(from, to, after.nodes),
        replace(nodeBytes, from, to, after.nodeBytes),
        replace(nodeRuns, from, to, after.nodeRuns),
        bytes + after.bytes - before.stream().mapToLong(Run::bytes).sum(),
        obsoletedBytes
            + after.obsoletedBytes
            - before.stream().mapToLong(Run::obsoletedBytes).sum());
  }

  private static int[] replace(int[] values, int from, int to, int[] others) {
    int[] replaced = Arrays.copyOf(values, values.length - (to - from) + others.length);
    System.arraycopy(others, 0, replaced, from, others.length);
    System.arraycopy(values, to, replaced, from + others.length, values.length - to);
    return replaced;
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

  /** Returns the sum of its runs' {@link Run#obsoletedBytes}. */
  public long obsoletedBytes() {
    return obsoletedBytes;
  }

  /**
   * Returns the nodes that have at least {@code leastRuns} runs, in key order, without visiting the
   * others.
   */
  public List<Node> stacks(int leastRuns) {
    List<Node> stacks = new ArrayList<>();
    for (int i = 0; i < nodeRuns.length && runs.size() - nodes.size() >= leastRuns - 1; i++) {
      if (nodeRuns[i] >= leastRuns) {
        stacks.add(nodes.get(i));
      }
    }
    return stacks;
  }

  /** Returns the nodes that overlap the span, in key order. */
  public List<Node> overlapping(Span span) {
    return nodes.subList(firstEndingFrom(span.first()), firstStartingAfter(span.last()));
  }

  /** Returns the nodes that do not end before a key, in key order. */
  public List<Node> from(Key key) {
    return nodes.subList(firstEndingFrom(key), nodes.size());
  }

  private int firstEndingFrom(Key key) {
    return first(nodes, node -> !node.span().last().isBefore(key));
  }

  private int firstStartingAfter(Key key) {
    return first(nodes, node -> key.isBefore(node.span().first()));
  }

  private int firstRunOf(int node) {
    return node == nodes.size()
        ? runs.size()
        : first(runs, run -> !run.span().first().isBefore(nodes.get(node).span().first()));
  }

  private static <T> int first(List<T> sorted, Predicate<T> reached) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reached.test(sorted.get(middle))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
