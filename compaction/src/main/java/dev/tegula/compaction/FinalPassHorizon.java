package dev.tegula.compaction;

import dev.tegula.spi.Horizon;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import org.jspecify.annotations.Nullable;

/**
 * Supplies the horizon for the final pass of a full compaction. A step that merges only some of the
 * overlapping tables must keep its tombstones, which may hide entries in the others. The final pass
 * rewrites such output once more, and fixing its horizon ensures that it ends.
 */
final class FinalPassHorizon {
  private @Nullable Horizon asked;
  private @Nullable Horizon last;

  /**
   * Returns a horizon that counts the tree's runs as not yet rewritten. It is fixed at the first
   * call for each full compaction, which should come after all the other steps.
   */
  Horizon of(Horizon horizon, Tree tree) {
    if (last == null || !horizon.equals(asked)) {
      long newest = tree.runs().mapToLong(Run::id).reduce(0, Math::max);
      asked = horizon;
      last = horizon.before(newest + 1);
    }
    return last;
  }
}
