package dev.tegula.spi;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Merges adjacent small nodes, which small flushes of ascending keys leave behind. They overlap
 * nothing, so no other compaction would ever merge them.
 *
 * <p>Such a merge is optional, so each node gets one try, and one more in each full compaction. A
 * merge that fails, or that produces its inputs again, therefore cannot repeat for ever.
 */
final class SmallTableMerger {
  /** How many adjacent small nodes start a merge. A node is small if this many fit in one. */
  private static final int MIN_NODES = 8;

  private static final long MAX_JOIN = 16 << 20;

  private final long tableSize;
  private final long maxOverlap;

  /** The spans of the nodes that have had their try, while they last. */
  private final Set<Span> tried = new HashSet<>();

  private @Nullable Horizon purging;

  /** {@code maxOverlap} bounds the bytes of the next level that a merged table may overlap. */
  SmallTableMerger(long tableSize, long maxOverlap) {
    this.tableSize = tableSize;
    this.maxOverlap = maxOverlap;
  }

  Optional<Plan> next(Tree tree, IntPredicate levels) {
    tried.removeIf(span -> !hasNode(tree, span));
    for (int level = 0; level < tree.depth(); level++) {
      if (!levels.test(level)) {
        continue;
      }
      for (List<Node> row : rows(tree, level, MIN_NODES, node -> true)) {
        for (int end = MIN_NODES; end <= row.size(); end++) {
          List<Node> group = row.subList(end - MIN_NODES, end);
          if (isBalanced(group) && overlap(tree.level(level + 1), group) <= maxOverlap) {
            return Optional.of(join(group, level));
          }
        }
      }
    }
    return Optional.empty();
  }

  private static boolean hasNode(Tree tree, Span span) {
    return IntStream.range(0, tree.depth())
        .mapToObj(level -> tree.level(level).overlapping(span))
        .anyMatch(nodes -> nodes.size() == 1 && nodes.get(0).span().equals(span));
  }

  /**
   * Returns whether no node holds over half the bytes. The output is then at least twice any input,
   * so an entry is rewritten O(log n) times.
   */
  private static boolean isBalanced(List<Node> group) {
    LongSummaryStatistics sizes = group.stream().mapToLong(Node::bytes).summaryStatistics();
    return 2 * sizes.getMax() <= sizes.getSum();
  }

  private static long overlap(Level below, List<Node> group) {
    Span span = group.get(0).span().union(group.get(group.size() - 1).span());
    return below.overlapping(span).stream().mapToLong(Node::bytes).sum();
  }

  /** Merges as much as fits of the first row of small nodes in the last level. */
  Optional<Plan> purge(Tree tree, Horizon horizon) {
    if (!horizon.equals(purging)) {
      purging = horizon;
      tried.clear();
    }
    return rows(tree, tree.bottom(), 2, node -> node.runs().stream().anyMatch(horizon::covers))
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

  /** Returns the rows of at least {@code least} adjacent small, idle, untried and wanted nodes. */
  private List<List<Node>> rows(Tree tree, int level, int least, Predicate<Node> wanted) {
    long small = room(tree) / MIN_NODES;
    Predicate<Node> member =
        node ->
            !tried.contains(node.span())
                && node.runs().stream().noneMatch(tree::isBusy)
                && wanted.test(node);
    List<Node> nodes = tree.level(level).nodes();
    int[] sizes = tree.level(level).nodeBytes;
    List<List<Node>> rows = new ArrayList<>();
    int end = 0;
    for (int start = 0; start + least <= sizes.length; start = end + 1) {
      // Sizes alone rule out most starts. Visiting every small node would take milliseconds.
      end = start + least - 1;
      while (end >= start && sizes[end] <= small) {
        end--;
      }
      if (end < start) {
        do {
          end++;
        } while (end < sizes.length && sizes[end] <= small && member.test(nodes.get(end)));
        if (end - start >= least) {
          rows.add(nodes.subList(start, end));
        }
      }
    }
    return rows;
  }
}
