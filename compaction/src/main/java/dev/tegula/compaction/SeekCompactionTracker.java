package dev.tegula.compaction;

import dev.tegula.spi.Run;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Tree;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the gets that search a run in vain and go on to another. A run is due for compaction once
 * they have cost as much as compacting it would, as with LevelDB's {@code allowed_seeks}.
 */
final class SeekCompactionTracker {
  private static final long MIN_ALLOWED_SEEKS = 100;

  private final long cost;
  private final Map<Run, Long> passes = new LinkedHashMap<>();

  SeekCompactionTracker(long cost) {
    this.cost = cost;
  }

  /**
   * Returns the {@code read.cost} option of a strategy: the bytes of compaction that cost as much
   * as one wasted search.
   */
  static Setting<Long> cost(String strategy) {
    return Setting.size(strategy + ".read.cost", 64, 0, 1 << 30);
  }

  void add(Run run, int gets) {
    if (cost > 0) {
      passes.merge(run, (long) gets, Long::sum);
    }
  }

  /**
   * Returns the runs that have used up their allowed seeks. Also forgets runs that have left the
   * tree.
   */
  List<Run> overdue(Tree tree) {
    passes.keySet().removeIf(run -> tree.levelOf(run).isEmpty());
    return passes.entrySet().stream()
        .filter(
            entry -> entry.getValue() >= Math.max(MIN_ALLOWED_SEEKS, entry.getKey().bytes() / cost))
        .map(Map.Entry::getKey)
        .toList();
  }

  void forget(Run run) {
    passes.remove(run);
  }
}
