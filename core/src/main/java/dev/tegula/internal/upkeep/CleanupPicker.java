package dev.tegula.internal.upkeep;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.util.Diagnostics;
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
final class CleanupPicker {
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
        new Findings(false, List.of(), false, Optional.empty(), EntryKind.NEVER);

    boolean isEmpty() {
      return !flush && scrubs.isEmpty() && purge.isEmpty();
    }
  }

  /** The range deletes that a decay was measured under. */
  private record Basis(long version, long all, long settled) {}

  private record Measure(Basis basis, GarbageEstimate decay) {}

  private final Workshop shop;
  private final TombstoneScanTracker tombstoneScans;
  private final int threshold;
  private final long tableSize;
  private Map<Long, Measure> measures = Map.of();

  /** The write up to which memtables must be flushed before the graveyard is purged, or zero. */
  private long tombstoneScanFlush;

  CleanupPicker(Workshop shop, TombstoneScanTracker tombstoneScans, Config config) {
    this.shop = shop;
    this.tombstoneScans = tombstoneScans;
    this.threshold = config.threshold();
    this.tableSize = config.get(Shape.TABLE_SIZE);
  }

  /** Inspects a pinned view. A quiet store is one that has had no write since the last time. */
  Findings inspect(ReadState readState, boolean quiet, boolean mayPurge) {
    Visibility version = shop.snapshots().over(readState.version());
    Visibility all = version.with(readState.allRanges());
    long overdue = Math.min(version.oldest(), overdue(version.ranges()));
    boolean mayConvert = shop.space().hasRoomToConvert();
    boolean hashed = version.order().isHashed();
    boolean flush = false;
    long validUntil = EntryKind.NEVER;
    List<Run> scrubs = new ArrayList<>();
    Map<Long, Measure> measured = new HashMap<>();
    for (Table table : readState.version().levels().tables()) {
      Run run = table.run();
      GarbageEstimate decay = decayOf(table, version, all, measured);
      if (decay.dueAt() <= version.now()
          || version.ranges().affect(run, hashed, overdue)
          || (mayConvert && isMisplaced(run))) {
        scrubs.add(run);
      } else {
        flush |= decay.awaitsFlush();
        validUntil = Math.min(validUntil, decay.dueAt());
      }
    }
    measures = measured;

    TombstoneDensity tombstones =
        new TombstoneDensity(
            readState.version().levels().tree(), version.oldest(), Math.min(tableSize, LEAST_GAIN));
    for (Memtable memtable : readState.memtables()) {
      flush |= isWorthFlushing(memtable, tombstones, version, quiet);
      validUntil =
          Math.min(
              validUntil,
              memtable.firstExpiry() > version.now() ? memtable.firstExpiry() : EntryKind.NEVER);
    }
    Optional<Span> purge = Optional.empty();
    if (mayPurge && tombstoneScans.worst().isPresent()) {
      tombstoneScanFlush =
          tombstoneScanFlush == 0 ? shop.snapshots().visible() : tombstoneScanFlush;
      flush |= readState.version().flushed() < tombstoneScanFlush;
      purge =
          readState.version().flushed() < tombstoneScanFlush ? Optional.empty() : takeScannedSpan();
    } else if (mayPurge && scrubs.isEmpty()) {
      purge = tombstones.pile();
    }
    return new Findings(flush, scrubs, overdue > 0, purge, validUntil);
  }

  private Optional<Span> takeScannedSpan() {
    Optional<Span> span = tombstoneScans.worst();
    tombstoneScans.forget();
    tombstoneScanFlush = 0;
    return span;
  }

  private static long overdue(RangeTombstones ranges) {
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

  private GarbageEstimate decayOf(
      Table table, Visibility version, Visibility all, Map<Long, Measure> measured) {
    Run run = table.run();
    boolean affected = all.ranges().affect(run, all.order().isHashed(), all.oldest());
    if (!affected && RunNotes.of(run).firstExpiry() > version.now()) {
      return new GarbageEstimate(RunNotes.of(run).firstExpiry(), false);
    }
    Basis basis =
        affected
            ? new Basis(
                version.ranges().newest(),
                all.ranges().newest(),
                Math.min(all.oldest(), all.ranges().newest()))
            : new Basis(0, 0, 0);
    Measure measure = measures.get(run.id());
    if (measure == null || !measure.basis.equals(basis)) {
      measure = new Measure(basis, measure(table, version, all));
    }
    measured.put(run.id(), measure);
    return measure.decay;
  }

  private GarbageEstimate measure(Table table, Visibility version, Visibility all) {
    if (shop.background().isClosing()) {
      throw new CancellationException();
    }
    try {
      return GarbageEstimate.of(table, version, all);
    } catch (CorruptionException e) {
      Diagnostics.log(WARNING, "Upkeep leaves a damaged table alone.", e);
      return GarbageEstimate.NONE;
    }
  }

  /** What expiry and ranges have ended in a memtable is not counted, so that waits for a lull. */
  private static boolean isWorthFlushing(
      Memtable memtable, TombstoneDensity tombstones, Visibility version, boolean quiet) {
    if (memtable.isEmpty()) {
      return false;
    }
    TombstoneDensity.Tally tree = tombstones.total();
    TombstoneDensity.Tally both =
        new TombstoneDensity.Tally(2 * memtable.tombstones(), memtable.keys(), memtable.size())
            .plus(tree);
    boolean decayed = memtable.firstExpiry() <= version.now() || !memtable.ranges().isEmpty();
    return (memtable.tombstones() > 0 && tombstones.isWorthwhile(both))
        || (decayed && quiet && memtable.size() >= tombstones.leastGain());
  }
}
