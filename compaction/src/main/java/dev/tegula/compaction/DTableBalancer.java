package dev.tegula.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The LWC-tree's workload balancing: a DTable that fills faster than its neighbour gives that
 * neighbour part of its key range. The new boundary is chosen when the DTable is picked for
 * compaction, and takes effect once the compaction has emptied it, so no data is moved.
 */
final class DTableBalancer {
  /** A DTable is overloaded if it fills this many times as fast as its neighbour. */
  private static final double OVERLOAD = 1.2;

  private record BoundaryMove(Run input, int level, Key from, Key to) {}

  private final DTableRanges ranges;
  private final List<BoundaryMove> pending = new ArrayList<>();

  /**
   * The expected load of each DTable, by level and first key. It is used for empty DTables, whose
   * load cannot be measured.
   */
  private final Map<Integer, Map<Key, Double>> expected = new HashMap<>();

  DTableBalancer(DTableRanges ranges) {
    this.ranges = ranges;
  }

  /**
   * If the victim is overloaded, schedules a boundary move towards its less loaded neighbour. The
   * new boundary is the first key of one of the victim's children, which are assumed to have equal
   * loads.
   */
  void consider(Tree tree, DTable victim, List<DTable> children) {
    List<DTable> level = ranges.of(tree, victim.level());
    Map<Key, Double> loads = loads(tree, level);
    int index = DTableRanges.indexOf(level, victim.from());
    double load = loads.getOrDefault(victim.from(), 0.0);
    ToDoubleFunction<Integer> loadOf = other -> loads.getOrDefault(level.get(other).from(), 0.0);
    int lighter =
        Stream.of(index - 1, index + 1)
            .filter(other -> 0 <= other && other < level.size())
            .min(Comparator.comparingDouble(loadOf))
            .orElse(index);
    double light = loadOf.applyAsDouble(lighter);
    int given = (int) Math.round((1 - light / load) / 2 * (children.size() - 1));
    if (load > OVERLOAD * light && given > 0) {
      Key from = level.get(Math.max(index, lighter)).from();
      Key to = children.get(lighter < index ? given : children.size() - given).from();
      pending.add(new BoundaryMove(victim.newest(), victim.level(), from, to));
      loads.put(level.get(Math.min(index, lighter)).from(), (load + light) / 2);
      loads.put(to, (load + light) / 2);
    }
    expected.put(victim.level(), loads);
  }

  private Map<Key, Double> loads(Tree tree, List<DTable> level) {
    int number = level.get(0).level();
    long now = tree.level(number).runs().stream().mapToLong(Run::newestSequence).max().orElse(0);
    Map<Key, Double> before = expected.getOrDefault(number, Map.of());
    Map<Key, Double> loads = new HashMap<>();
    for (DTable table : level) {
      loads.put(
          table.from(), table.isEmpty() ? before.getOrDefault(table.from(), 0.0) : table.load(now));
    }
    return loads;
  }

  /**
   * Applies the boundary moves whose compactions have committed, and drops those whose compactions
   * failed.
   */
  void checkFinished(Tree tree) {
    for (BoundaryMove move : List.copyOf(pending)) {
      if (tree.levelOf(move.input).isEmpty()) {
        ranges.move(move.level, move.from, move.to);
        pending.remove(move);
      } else if (!tree.isBusy(move.input)) {
        pending.remove(move);
      }
    }
  }
}
