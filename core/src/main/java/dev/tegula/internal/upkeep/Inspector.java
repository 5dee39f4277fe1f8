package dev.tegula.internal.upkeep;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.entry.RangeDeletes;
import dev.tegula.internal.entry.RunNotes;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.view.Graveyard;
import dev.tegula.internal.view.View;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** Looks over a view for upkeep that is due. One job at a time owns it. */
final class Inspector {
  /**
   * Beyond this many range deletes, the runs that keep the older half of them alive are rewritten.
   */
  private static final int MAX_RANGES = 2048;

  private static final long LEAST_GAIN = 64 << 10;

  /**
   * What should be done.
   *
   * @param purge where the strategy should take everything to the bottom
   * @param validUntil the time at which expiry alone could change any of this
   */
  record Findings(
      boolean flush, List<Run> scrubs, boolean urgent, Optional<Span> purge, long validUntil) {
    static final Findings NONE =
        new Findings(false, List.of(), false, Optional.empty(), Kind.NEVER);

    boolean isEmpty() {
      return !flush && scrubs.isEmpty() && purge.isEmpty();
    }
  }

  /** The range deletes that a decay was measured under. */
  private record Basis(long stored, long all, long settled) {}

  private record Measure(Basis basis, Decay decay) {}

  private final Workshop shop;
  private final Graveyard graveyard;
  private final int threshold;
  private final long tableSize;
  private Map<Long, Measure> measures = Map.of();

  /** The write up to which memtables must be flushed before the graveyard is purged, or zero. */
  private long graveyardFlush;

  Inspector(Workshop shop, Graveyard graveyard, Config config) {
    this.shop = shop;
    this.graveyard = graveyard;
    this.threshold = config.threshold();
    this.tableSize = config.get(Shape.TABLE_SIZE);
  }

  /** Inspects a pinned view. A quiet store is one that has had no write since the last time. */
  Findings inspect(View view, boolean quiet, boolean mayPurge) {
    Visibility stored = shop.snapshots().over(view.stored());
    Visibility all = stored.with(view.allRanges());
    long overdue = Math.min(stored.oldest(), overdue(stored.ranges()));
    boolean mayConvert = shop.space().hasRoomToConvert();
    boolean hashed = stored.order().isHashed();
    boolean flush = false;
    long validUntil = Kind.NEVER;
    List<Run> scrubs = new ArrayList<>();
    Map<Long, Measure> measured = new HashMap<>();
    for (Table table : view.stored().layers().tables()) {
      Run run = table.run();
      Decay decay = decayOf(table, stored, all, measured);
      if (decay.dueAt() <= stored.now()
          || stored.ranges().affect(run, hashed, overdue)
          || (mayConvert && isMisplaced(run))) {
        scrubs.add(run);
      } else {
        flush |= decay.awaitsFlush();
        validUntil = Math.min(validUntil, decay.dueAt());
      }
    }
    measures = measured;

    Tombstones tombstones =
        new Tombstones(
            view.stored().layers().tree(), stored.oldest(), Math.min(tableSize, LEAST_GAIN));
    for (Memtable memtable : view.memtables()) {
      flush |= isWorthFlushing(memtable, tombstones, stored, quiet);
      validUntil =
          Math.min(
              validUntil,
              memtable.firstExpiry() > stored.now() ? memtable.firstExpiry() : Kind.NEVER);
    }
    Optional<Span> purge = Optional.empty();
    if (mayPurge && graveyard.worst().isPresent()) {
      graveyardFlush = graveyardFlush == 0 ? shop.snapshots().visible() : graveyardFlush;
      flush |= view.stored().flushed() < graveyardFlush;
      purge = view.stored().flushed() < graveyardFlush ? Optional.empty() : takeGraveyard();
    } else if (mayPurge && scrubs.isEmpty()) {
      purge = tombstones.pile();
    }
    return new Findings(flush, scrubs, overdue > 0, purge, validUntil);
  }

  private Optional<Span> takeGraveyard() {
    Optional<Span> span = graveyard.worst();
    graveyard.forget();
    graveyardFlush = 0;
    return span;
  }

  private static long overdue(RangeDeletes ranges) {
    int count = ranges.list().size();
    return count <= MAX_RANGES
        ? 0
        : ranges.list().stream()
            .mapToLong(range -> range.sequence)
            .sorted()
            .toArray()[count - MAX_RANGES / 2];
  }

  private boolean isMisplaced(Run run) {
    return RunNotes.of(run).largestInline() >= threshold
        || RunNotes.of(run).smallestSeparated() < threshold;
  }

  private Decay decayOf(
      Table table, Visibility stored, Visibility all, Map<Long, Measure> measured) {
    Run run = table.run();
    boolean affected = all.ranges().affect(run, all.order().isHashed(), all.oldest());
    if (!affected && RunNotes.of(run).firstExpiry() > stored.now()) {
      return new Decay(RunNotes.of(run).firstExpiry(), false);
    }
    Basis basis =
        affected
            ? new Basis(
                stored.ranges().newest(),
                all.ranges().newest(),
                Math.min(all.oldest(), all.ranges().newest()))
            : new Basis(0, 0, 0);
    Measure measure = measures.get(run.id());
    if (measure == null || !measure.basis.equals(basis)) {
      measure = new Measure(basis, measure(table, stored, all));
    }
    measured.put(run.id(), measure);
    return measure.decay;
  }

  private Decay measure(Table table, Visibility stored, Visibility all) {
    if (shop.background().isClosing()) {
      throw new CancellationException();
    }
    try {
      return Decay.of(table, stored, all);
    } catch (CorruptionException e) {
      Diagnostics.log(WARNING, "Upkeep leaves a damaged table alone.", e);
      return Decay.NONE;
    }
  }

  /** What expiry and ranges have ended in a memtable is not counted, so that waits for a lull. */
  private static boolean isWorthFlushing(
      Memtable memtable, Tombstones tombstones, Visibility stored, boolean quiet) {
    if (memtable.isEmpty()) {
      return false;
    }
    Tombstones.Tally tree = tombstones.total();
    Tombstones.Tally both =
        new Tombstones.Tally(2 * memtable.tombstones(), memtable.keys(), memtable.size())
            .plus(tree);
    boolean decayed = memtable.firstExpiry() <= stored.now() || !memtable.ranges().isEmpty();
    return (memtable.tombstones() > 0 && tombstones.isWorthwhile(both))
        || (decayed && quiet && memtable.size() >= tombstones.leastGain());
  }
}
