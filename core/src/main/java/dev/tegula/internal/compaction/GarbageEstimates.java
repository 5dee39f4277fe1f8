package dev.tegula.internal.compaction;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.Version;
import dev.tegula.spi.Run;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Caches each table's {@link GarbageEstimate} for as long as it is valid. One job at a time owns
 * it.
 */
final class GarbageEstimates {
  /** How hard to look for garbage. */
  enum Effort {
    USUAL(GarbageCounts.WORTHWHILE),
    /**
     * A put or a compaction has lacked space, so overwritten entries and idle tombstones count too.
     */
    SHORT_OF_SPACE(0.1),
    /**
     * Tombstones have taken the space that is kept for them, so almost any gain is worth a rewrite.
     */
    FULL(0.004);

    /** The dead share of a table that is worth its rewrite. */
    final double share;

    Effort(double share) {
      this.share = share;
    }
  }

  /**
   * The range tombstones that an estimate counted, and the write up to which it counted overwrites.
   */
  private record Basis(long flushed, long all, long settled, long replacedUpTo, Effort effort) {}

  private record Measure(Basis basis, GarbageEstimate estimate) {}

  private final BooleanSupplier cancelled;
  private Map<Long, Measure> earlier = Map.of();
  private Map<Long, Measure> current = new HashMap<>();

  GarbageEstimates(BooleanSupplier cancelled) {
    this.cancelled = cancelled;
  }

  /** Begins a pass over the tables, and forgets those that the last pass did not ask for. */
  void beginPass() {
    earlier = current;
    current = new HashMap<>();
  }

  /** Estimates a table of a pinned version. */
  GarbageEstimate of(
      Table table, Version version, Visibility flushed, Visibility all, Effort effort) {
    Run run = table.run();
    boolean spaceIsShort = effort != Effort.USUAL;
    boolean affected = all.ranges().affect(run, all.order().isHashed(), all.oldest());
    if (!affected && !spaceIsShort && RunNotes.of(run).firstExpiry() > flushed.now()) {
      return new GarbageEstimate(RunNotes.of(run).firstExpiry(), false, 0);
    }
    long newest = affected ? all.ranges().newest() : 0;
    Basis basis =
        new Basis(
            affected ? flushed.ranges().newest() : 0,
            newest,
            Math.min(all.oldest(), newest),
            spaceIsShort ? Math.min(version.flushed(), all.oldest()) : -1,
            effort);
    Measure measure = earlier.get(run.id());
    if (measure == null || !measure.basis.equals(basis)) {
      measure = new Measure(basis, measure(table, version, flushed, all, effort));
    }
    current.put(run.id(), measure);
    return measure.estimate;
  }

  private GarbageEstimate measure(
      Table table, Version version, Visibility flushed, Visibility all, Effort effort) {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
    try {
      return GarbageEstimate.of(
          table,
          flushed,
          all,
          entry -> effort != Effort.USUAL && version.isObsolete(entry, flushed),
          effort.share);
    } catch (CorruptionException e) {
      return new GarbageEstimate(Long.MIN_VALUE, false, 0); // Its rewrite quarantines the damage.
    }
  }
}
