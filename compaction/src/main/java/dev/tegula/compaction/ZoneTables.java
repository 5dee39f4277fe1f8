package dev.tegula.compaction;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zoning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables that one level has in one zone, which a gear compaction rewrites together.
 *
 * @param keyRanges the key range of each node, extended to the start of the level's next node. The
 *     zones of a level therefore partition all keys
 * @param upperBytes an estimate of the bytes that the level above has in those ranges
 */
record ZoneTables(
    Zone zone, List<Node> nodes, RangeSet<Key> keyRanges, long bytes, double upperBytes) {
  /** A zone with this fraction of live data is not rewritten merely to reclaim space. */
  private static final double MOSTLY_LIVE = 0.9;

  /** Groups the tables of a level by zone, oldest zone first. */
  static List<ZoneTables> of(Tree tree, int level) {
    Zoning zoning = tree.zoning().orElseThrow();
    List<Node> nodes = tree.level(level).nodes();
    double[] upperSizes = upperSizes(level == 0 ? List.of() : tree.level(level - 1).nodes(), nodes);
    Map<Integer, List<Integer>> byZone =
        IntStream.range(0, nodes.size())
            .boxed()
            .collect(Collectors.groupingBy(n -> zoning.indexOf(nodes.get(n).runs().get(0))));
    List<ZoneTables> zones = new ArrayList<>();
    byZone.forEach(
        (zone, members) ->
            zones.add(
                new ZoneTables(
                    zoning.zone(zone),
                    members.stream().map(nodes::get).toList(),
                    TreeRangeSet.create(members.stream().map(n -> rangeOf(nodes, n)).toList()),
                    members.stream().mapToLong(n -> nodes.get(n).bytes()).sum(),
                    members.stream().mapToDouble(n -> upperSizes[n]).sum())));
    zones.sort(Comparator.comparingLong(ZoneTables::firstRun));
    return zones;
  }

  private static Range<Key> rangeOf(List<Node> nodes, int n) {
    Key from = n == 0 ? Key.FIRST : nodes.get(n).span().first();
    return n + 1 < nodes.size()
        ? Range.closedOpen(from, nodes.get(n + 1).span().first())
        : Range.atLeast(from);
  }

  /**
   * Estimates the bytes above each lower node, by dividing each upper node's size evenly among the
   * lower nodes whose ranges it overlaps.
   */
  private static double[] upperSizes(List<Node> upper, List<Node> lower) {
    double[] upperSizes = new double[lower.size()];
    List<Key> firsts = Lists.transform(lower, node -> node.span().first());
    for (int n = 0; n < upper.size() && !lower.isEmpty(); n++) {
      Node node = upper.get(n);
      int from = floor(firsts, node.span().first());
      int to = floor(firsts, node.span().last());
      for (int below = from; below <= to; below++) {
        upperSizes[below] += (double) node.bytes() / (to - from + 1);
      }
    }
    return upperSizes;
  }

  private static int floor(List<Key> firsts, Key key) {
    int found = Collections.binarySearch(firsts, key);
    return found >= 0 ? found : Math.max(0, -found - 2);
  }

  private long firstRun() {
    return runs().stream().mapToLong(Run::id).min().orElseThrow();
  }

  List<Run> runs() {
    return nodes.stream().flatMap(node -> node.runs().stream()).toList();
  }

  boolean isWriting() {
    return zone.state() == Zone.State.WRITING;
  }

  /** Returns whether the zone is full, and nearly all live. */
  boolean isMostlyLive() {
    return !isWriting() && zone.live() >= MOSTLY_LIVE * zone.capacity();
  }

  /** Returns whether these tables overlap neither each other nor any table of {@code level}. */
  boolean isClearOf(Level level) {
    return isClear(nodes, level);
  }

  static boolean isClear(List<Node> nodes, Level level) {
    return nodes.stream()
        .allMatch(node -> node.runs().size() == 1 && level.overlapping(node.span()).isEmpty());
  }
}
