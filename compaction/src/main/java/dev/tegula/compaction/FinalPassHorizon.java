package dev.tegula.compaction;

import dev.tegula.spi.Horizon;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import org.jspecify.annotations.Nullable;

/**
 * Ends a full compaction whose steps take only part of what overlaps. Such a step must keep the
 * tombstones that might hide what it left out, so its output is due for one more look.
 */
final class FinalPassHorizon {
  private @Nullable Horizon asked;
  private @Nullable Horizon last;

  /** Returns the horizon as of the first call for it, by when all else should have been merged. */
  Horizon of(Horizon horizon, Tree tree) {
    if (last == null || !horizon.equals(asked)) {
      long newest = tree.runs().mapToLong(Run::id).reduce(0, Math::max);
      asked = horizon;
      last = horizon.before(newest + 1);
    }
    return last;
  }
}
