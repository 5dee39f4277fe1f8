package dev.tegula.spi;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins rows of small nodes, which small flushes of keys in order leave. They overlap nothing, so
 * no other step would ever merge them.
 *
 * <p>Nothing depends on a join, so a node gets one try, and another in each full compaction. A join
 * that fails, or that gives back what it took, then holds up no one.
 */
final class SmallTableMerger {
  /**
   * So many small nodes in a row are joined unasked, and a node is small if they fit in one join.
   */
  private static final int CROWD = 8;

  private static final long MAX_JOIN = 16 << 20;

  private final long tableSize;
  private final long maxOverlap;

  /** The spans of the nodes that have had their try, while they last. */
  private final Set<Span> tried = new HashSet<>();

  private @Nullable Horizon purging;

  /** Takes the most of the next level that a joined table may span, which bounds its own merge. */
  SmallTableMerger(long tableSize, long maxOverlap) {
    this.tableSize = tableSize;
    this.maxOverlap = maxOverlap;
  }

  Optional<Plan> next(Tree tree) {
    if (!tried.isEmpty()) {
      tried.retainAll(
          IntStream.range(0, tree.depth())
              .boxed()
              .flatMap(level -> tree.level(level).nodes().stream())
              .map(Node::span)
              .collect(Collectors.toSet()));
    }
    for (int level = 0; level < tree.depth(); level++) {
      for (List<Node> row : rows(tree, level, node -> true)) {
        for (int end = CROWD; end <= row.size(); end++) {
          List<Node> crowd = row.subList(end - CROWD, end);
          if (isEven(crowd) && overlap(tree.level(level + 1), crowd) <= maxOverlap) {
            return Optional.of(join(crowd, level));
          }
        }
      }
    }
    return Optional.empty();
  }

  /**
   * If no node is most of a crowd, each copy of an entry at least doubles the size of its table.
   */
  private static boolean isEven(List<Node> crowd) {
    LongSummaryStatistics sizes = crowd.stream().mapToLong(Node::bytes).summaryStatistics();
    return 2 * sizes.getMax() <= sizes.getSum();
  }

  private static long overlap(Level below, List<Node> crowd) {
    Span span = crowd.get(0).span().union(crowd.get(crowd.size() - 1).span());
    return below.overlapping(span).stream().mapToLong(Node::bytes).sum();
  }

  /** Joins as much as fits of the last level's first row. */
  Optional<Plan> purge(Tree tree, Horizon horizon) {
    if (!horizon.equals(purging)) {
      purging = horizon;
      tried.clear();
    }
    return rows(tree, tree.bottom(), node -> node.runs().stream().anyMatch(horizon::covers))
        .stream()
        .findFirst()
        .map(row -> join(head(row, room(tree)), tree.bottom()));
  }

  private static List<Node> head(List<Node> row, long room) {
    int end = 0;
    for (long left = room; end < row.size() && row.get(end).bytes() <= left; end++) {
      left -= row.get(end).bytes();
    }
    return row.subList(0, end);
  }

  private Plan join(List<Node> row, int level) {
    row.forEach(node -> tried.add(node.span()));
    return new Plan.Merge(
        row.stream().flatMap(node -> node.runs().stream()).toList(),
        List.of(new Plan.Output(Key.FIRST, level, tableSize)));
  }

  /** Returns the most bytes to join at once, which is well within one table. */
  private long room(Tree tree) {
    long zone = tree.zoning().map(Zoning::zoneBytes).orElse(tableSize);
    return Math.min(Math.min(tableSize, zone) / 2, MAX_JOIN);
  }

  /** Returns the rows of two or more that are small, idle, untried and wanted. */
  private List<List<Node>> rows(Tree tree, int level, Predicate<Node> wanted) {
    long small = room(tree) / CROWD;
    Predicate<Node> member =
        node ->
            node.bytes() <= small
                && !tried.contains(node.span())
                && node.runs().stream().noneMatch(tree::isBusy)
                && wanted.test(node);
    List<Node> nodes = tree.level(level).nodes();
    List<List<Node>> rows = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= nodes.size(); end++) {
      if (end == nodes.size() || !member.test(nodes.get(end))) {
        if (end - start > 1) {
          rows.add(nodes.subList(start, end));
        }
        start = end + 1;
      }
    }
    return rows;
  }
}
