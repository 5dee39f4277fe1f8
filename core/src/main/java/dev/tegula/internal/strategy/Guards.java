package dev.tegula.internal.strategy;

import static java.util.Objects.requireNonNull;

import dev.tegula.spi.Key;
import dev.tegula.spi.Node;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Chooses the keys at which data is cut on its way into a level, which PebblesDB calls guards. Each
 * piece joins at most one node of the level. Where the level is empty, pieces follow the nodes
 * further down, so that key ranges nest and each can later be merged without its neighbours.
 */
final class Guards {
  /**
   * The key range of a node that has no other between it and the target level, and the size of its
   * subtree.
   */
  private static final class Range {
    final Key last;
    final boolean inLevel;
    long bytes;

    Range(Key last, boolean inLevel) {
      this.last = last;
      this.inLevel = inLevel;
    }
  }

  private Guards() {}

  /**
   * Returns the first key of each piece, starting with {@link Key#FIRST}.
   *
   * @param pieces how many there should be if the level were empty
   */
  static List<Key> of(Tree tree, int level, Span span, double pieces) {
    NavigableMap<Key, Range> ranges = ranges(tree, level, span);
    double bytesUnderPiece = bytesOf(ranges.entrySet()) / pieces;
    List<Key> guards = new ArrayList<>();
    List<Map.Entry<Key, Range>> gap = new ArrayList<>();
    for (Map.Entry<Key, Range> range : ranges.entrySet()) {
      if (range.getValue().inLevel) {
        divide(gap, bytesUnderPiece, guards);
        gap.clear();
        guards.add(range.getKey());
      } else {
        gap.add(range);
      }
    }
    divide(gap, bytesUnderPiece, guards);
    return Stream.concat(Stream.of(Key.FIRST), guards.stream().skip(1)).toList();
  }

  private static NavigableMap<Key, Range> ranges(Tree tree, int level, Span span) {
    NavigableMap<Key, Range> ranges = new TreeMap<>();
    for (int below = level; below < tree.depth(); below++) {
      for (Node node : tree.level(below).overlapping(span)) {
        rangeOver(node.span(), below == level, ranges).bytes += node.bytes();
      }
    }
    return ranges;
  }

  /**
   * Finds or adds the range over a node. One that starts within the node is widened to its start.
   */
  private static Range rangeOver(Span node, boolean inLevel, NavigableMap<Key, Range> ranges) {
    Map.Entry<Key, Range> before = ranges.floorEntry(node.first());
    if (before != null && !before.getValue().last.isBefore(node.first())) {
      return before.getValue();
    }
    Key after = ranges.higherKey(node.first());
    Range range =
        after == null || node.last().isBefore(after)
            ? new Range(node.last(), inLevel)
            : requireNonNull(ranges.remove(after));
    ranges.put(node.first(), range);
    return range;
  }

  /** Divides a gap of the level evenly. One too small for a piece is left to its neighbour. */
  private static void divide(
      List<Map.Entry<Key, Range>> gap, double bytesUnderPiece, List<Key> guards) {
    double bytes = bytesOf(gap);
    long pieces = Math.round(bytes / bytesUnderPiece);
    long passed = 0;
    long piece = -1;
    for (int i = 0; i < gap.size() && pieces > 0; i++) {
      long size = gap.get(i).getValue().bytes;
      long own = (long) ((passed + size / 2.0) / bytes * pieces);
      if (own > piece) {
        guards.add(gap.get(i).getKey());
      }
      piece = own;
      passed += size;
    }
  }

  private static double bytesOf(Collection<Map.Entry<Key, Range>> ranges) {
    return ranges.stream().mapToDouble(range -> range.getValue().bytes).sum();
  }
}
