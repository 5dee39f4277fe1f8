package dev.tegula.compaction;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Builds the plan for one gear compaction: a single merge in which each key range has its own
 * output level.
 *
 * <p>The ranges sent to a level lie within those sent to the level above, and every node that a
 * level has in its ranges is an input. So no key is written below an older version of itself.
 */
final class GearPlanBuilder {
  private final Tree tree;
  private final long tableSize;
  private final List<Node> inputs = new ArrayList<>();
  private final RangeMap<Key, Integer> levels = TreeRangeMap.create();

  /**
   * The first keys of the top level's inputs. Output that stays in that level is cut at these keys,
   * so that it cannot span a node that is not an input.
   */
  private final Set<Key> starts = new HashSet<>();

  private final long upperBytes;
  private final int top;
  private int bottom;

  /** Starts a plan whose inputs are {@code nodes}, and whose output all stays in their level. */
  GearPlanBuilder(Tree tree, long tableSize, int level, List<Node> nodes) {
    this.tree = tree;
    this.tableSize = tableSize;
    this.top = level;
    this.bottom = level;
    inputs.addAll(nodes);
    upperBytes = bytes();
    nodes.forEach(node -> starts.add(node.span().first()));
    levels.put(Range.atLeast(Key.FIRST), level);
  }

  static Range<Key> keys(Span span) {
    return Range.closedOpen(span.first(), span.last().successor());
  }

  /** Returns the key ranges that no node of the level covers. */
  static RangeSet<Key> gaps(Level level) {
    RangeSet<Key> gaps = TreeRangeSet.create(List.of(Range.atLeast(Key.FIRST)));
    level.nodes().forEach(node -> gaps.remove(keys(node.span())));
    return gaps;
  }

  /** Returns the deepest output level. */
  int bottom() {
    return bottom;
  }

  /** Returns the size of the top level's inputs. */
  long upperBytes() {
    return upperBytes;
  }

  private long bytes() {
    return inputs.stream().mapToLong(Node::bytes).sum();
  }

  /**
   * Sends the ranges down one more level. {@code nodes} must be all the nodes that this level has
   * in those ranges.
   */
  void descend(RangeSet<Key> ranges, List<Node> nodes) {
    bottom++;
    inputs.addAll(nodes);
    ranges.asRanges().forEach(range -> levels.put(range, bottom));
  }

  /**
   * Divides the deepest level's output three ways, as GearDB does. Keys that fall in a gap of the
   * next level are dumped there, if they amount to at least one table. Keys in the next level's
   * compaction window are passed down and merged with it. The rest stay.
   *
   * @param excess the bytes by which the deepest level would exceed its limit if all of them stayed
   * @param budget the maximum size of all the inputs
   * @return an estimate of the bytes that go down
   */
  double divide(List<ZoneTables> window, double excess, long budget) {
    RangeSet<Key> keyRanges = TreeRangeSet.create();
    levels.asMapOfRanges().entrySet().stream()
        .filter(range -> range.getValue() == bottom)
        .forEach(range -> keyRanges.add(range.getKey()));
    RangeSet<Key> onward = TreeRangeSet.create();
    List<Node> met = new ArrayList<>();
    double moved = 0;
    for (Map.Entry<Range<Key>, Long> gap : bytesByGap(keyRanges).entrySet()) {
      if (moved < excess && gap.getValue() >= tableSize) {
        onward.add(gap.getKey());
        moved += gap.getValue();
      }
    }
    long room = budget - bytes();
    for (ZoneTables zoneTables : window) {
      if (moved < excess
          && zoneTables.bytes() <= room
          && keyRanges.enclosesAll(zoneTables.keyRanges())) {
        onward.addAll(zoneTables.keyRanges());
        met.addAll(zoneTables.nodes());
        room -= zoneTables.bytes();
        moved += zoneTables.upperBytes();
      }
    }
    if (!onward.isEmpty()) {
      descend(onward, met);
    }
    return moved;
  }

  /**
   * For each gap of the next level within {@code keyRanges}, sums the inputs that lie wholly inside
   * it.
   */
  private Map<Range<Key>, Long> bytesByGap(RangeSet<Key> keyRanges) {
    RangeSet<Key> gaps = gaps(tree.level(bottom + 1));
    gaps.removeAll(keyRanges.complement());
    Map<Range<Key>, Long> bytes = new LinkedHashMap<>();
    for (Node node : inputs) {
      Range<Key> gap = gaps.rangeContaining(node.span().first());
      if (gap != null && gap.contains(node.span().last())) {
        bytes.merge(gap, node.bytes(), Long::sum);
      }
    }
    return bytes;
  }

  Plan plan() {
    NavigableMap<Key, Integer> cuts = new TreeMap<>();
    levels.asMapOfRanges().forEach((range, level) -> cuts.put(range.lowerEndpoint(), level));
    starts.stream()
        .filter(key -> Objects.equals(levels.get(key), top))
        .forEach(key -> cuts.put(key, top));
    return new Plan.Merge(
        inputs.stream().flatMap(node -> node.runs().stream()).toList(),
        cuts.entrySet().stream()
            .map(cut -> new Plan.Output(cut.getKey(), cut.getValue(), tableSize))
            .toList());
  }
}
