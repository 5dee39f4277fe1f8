package dev.tegula.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds rows of small nodes, which small flushes of keys in order leave. They overlap nothing, so
 * no other step would ever merge them.
 *
 * @param room the most bytes to join at once, which is well within one table
 */
record Crowds(Tree tree, long room) {
  /** So many small nodes in a row are joined unasked, and a node is small if they fit the room. */
  private static final int CROWD = 8;

  private static final long MAX_ROOM = 16 << 20;

  static Crowds in(Tree tree, long tableSize) {
    long table = Math.min(tableSize, tree.zoning().map(Zoning::zoneBytes).orElse(tableSize));
    return new Crowds(tree, Math.min(table / 2, MAX_ROOM));
  }

  /**
   * Returns a level's crowds, which may share nodes. No node is most of one, so each copy of an
   * entry at least doubles the size of its table.
   */
  Stream<List<Node>> of(int level) {
    return rows(level, node -> true).stream()
        .flatMap(
            row ->
                IntStream.rangeClosed(CROWD, row.size())
                    .mapToObj(end -> row.subList(end - CROWD, end)))
        .filter(Crowds::isEven);
  }

  private static boolean isEven(List<Node> crowd) {
    LongSummaryStatistics sizes = crowd.stream().mapToLong(Node::bytes).summaryStatistics();
    return 2 * sizes.getMax() <= sizes.getSum();
  }

  /** Returns as much as fits of each row of a level that a full compaction is about. */
  Stream<List<Node>> of(int level, Horizon horizon) {
    return rows(level, node -> node.runs().stream().anyMatch(horizon::covers)).stream()
        .map(this::head);
  }

  private List<Node> head(List<Node> row) {
    int end = 0;
    for (long left = room; end < row.size() && row.get(end).bytes() <= left; end++) {
      left -= row.get(end).bytes();
    }
    return row.subList(0, end);
  }

  /** Returns the rows of two or more that are small, idle and wanted. */
  private List<List<Node>> rows(int level, Predicate<Node> wanted) {
    List<Node> nodes = tree.level(level).nodes();
    List<List<Node>> rows = new ArrayList<>();
    int start = 0;
    for (int end = 0; end <= nodes.size(); end++) {
      if (end == nodes.size() || !isSmallAndIdle(nodes.get(end)) || !wanted.test(nodes.get(end))) {
        if (end - start > 1) {
          rows.add(nodes.subList(start, end));
        }
        start = end + 1;
      }
    }
    return rows;
  }

  private boolean isSmallAndIdle(Node node) {
    return node.bytes() <= room / CROWD && node.runs().stream().noneMatch(tree::isBusy);
  }
}
