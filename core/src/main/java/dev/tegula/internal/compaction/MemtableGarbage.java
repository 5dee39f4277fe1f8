package dev.tegula.internal.compaction;

import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.internal.version.GarbageDelta;
import dev.tegula.internal.version.OverwriteCounter;

/**
 * Finds out whether the active memtable has overwritten or deleted so many large values, its own or
 * those of tables, that it should be flushed early. One job at a time owns it.
 */
final class MemtableGarbage {
  /** Measuring sorts the memtable, so under steady writes only one check in this many does it. */
  private static final int CHECKS = 5;

  /** The share of the whole store that a flush must reveal as garbage. */
  private static final double WORTHWHILE = 0.1;

  private final long leastGain;
  private long flushed = -1;
  private int checks;
  private long measuredAt = -1;
  private boolean worthFlushing;

  MemtableGarbage(long leastGain) {
    this.leastGain = leastGain;
  }

  /**
   * Checks a pinned read state, which is {@code quiet} if it has had no write since the last check.
   */
  boolean isWorthFlushing(ReadState state, long visible, boolean quiet) {
    if (state.version().flushed() != flushed) {
      flushed = state.version().flushed();
      checks = 0;
      measuredAt = -1;
      worthFlushing = false;
    }
    if (visible != measuredAt
        && !state.memtables().isEmpty()
        && (quiet || ++checks % CHECKS == 0)) {
      measuredAt = visible;
      Memtable active = state.memtables().get(0);
      long total = state.version().state().bytes() + active.size() + active.separatedBytes();
      worthFlushing =
          !active.isEmpty()
              && measure(active, state, visible)
                  >= Math.max(leastGain, (long) (WORTHWHILE * total));
    }
    return worthFlushing;
  }

  private static long measure(Memtable active, ReadState state, long visible) {
    GarbageDelta garbage = new GarbageDelta();
    OverwriteCounter overwrites = new OverwriteCounter(state.version(), state.order, garbage);
    if (overwrites.isNeeded()) {
      overwrites.count(active.basesAt(visible));
    }
    boolean hasLarge = active.largestValue() >= LargeValues.MIN_SIZE;
    return garbage.deadBytes()
        + (hasLarge ? OverwriteCounter.replacedIn(active.allVersions(), entry -> true) : 0);
  }
}
