package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.compaction.TombstoneDensity.Tally;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.schedule.SpaceManager;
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
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Finds the runs and key ranges with enough dead data to rewrite. One job at a time owns it. */
public final class CleanupPicker {
  /** With more range tombstones than this, the runs that need the older half are rewritten. */
  private static final int MAX_RANGES = 2048;

  /** After this many purges for slow scans, the next waits for the oldest snapshot to close. */
  private static final int MAX_PURGES_UNDER_SNAPSHOT = 64;

  private static final long LEAST_GAIN = 64 << 10;

  /**
   * What should be done.
   *
   * @param marked the runs to rewrite in place
   * @param purge the keys that the strategy should compact into the last level
   * @param validUntil the time at which expiry alone could change any of this
   */
  record Findings(
      boolean flush, List<Run> marked, boolean urgent, Optional<Span> purge, long validUntil) {
    static final Findings NONE =
        new Findings(false, List.of(), false, Optional.empty(), EntryKind.NEVER);

    boolean isEmpty() {
      return !flush && marked.isEmpty() && purge.isEmpty();
    }
  }

  /** The range tombstones under which an estimate was made. It holds until they change. */
  private record Basis(long flushed, long all, long settled) {}

  private record Measure(Basis basis, GarbageEstimate estimate) {}

  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final BooleanSupplier cancelled;
  private final TombstoneScanTracker tombstoneScans;
  private final int threshold;
  private final long tableSize;
  private Map<Long, Measure> measures = Map.of();

  /** The write that must be flushed before the range of slow scans is purged, or zero. */
  private long tombstoneScanFlush;

  /**
   * The key ranges that were purged for slow scans while the snapshot {@code purgedUnder} was the
   * oldest. The tombstones that are left there are newer, and cannot go until it closes.
   */
  private final List<Span> purged = new ArrayList<>();

  private long purgedUnder = Long.MAX_VALUE;

  public CleanupPicker(
      Config config,
      ReadStates readStates,
      Snapshots snapshots,
      SpaceManager space,
      TombstoneScanTracker tombstoneScans,
      BooleanSupplier cancelled) {
    this.readStates = readStates;
    this.snapshots = snapshots;
    this.space = space;
    this.cancelled = cancelled;
    this.tombstoneScans = tombstoneScans;
    this.threshold = config.threshold();
    this.tableSize = config.get(Shape.TABLE_SIZE);
  }

  /** Returns whether scans keep stepping over tombstones. Any thread may ask. */
  boolean hasSlowScans() {
    return tombstoneScans.worst().isPresent();
  }

  /** Checks the store, which is {@code quiet} if it has had no write since the last check. */
  Findings pick(boolean quiet, boolean mayPurge) {
    return readStates.pinning(state -> pick(state, quiet, mayPurge));
  }

  private Findings pick(ReadState readState, boolean quiet, boolean mayPurge) {
    Visibility flushed = snapshots.over(readState.version());
    Visibility all = flushed.with(readState.allRanges());
    long overdue = Math.min(flushed.oldest(), overdue(flushed.ranges()));
    boolean mayConvert = BlobConverter.Rule.of(threshold, tableSize).fitsIn(space);
    boolean hashed = flushed.order().isHashed();
    boolean flush = false;
    long validUntil = EntryKind.NEVER;
    List<Run> marked = new ArrayList<>();
    Map<Long, Measure> measured = new HashMap<>();
    for (Table table : readState.version().tables().list()) {
      Run run = table.run();
      GarbageEstimate estimate = estimateOf(table, flushed, all, measured);
      if (estimate.dueAt() <= flushed.now()
          || flushed.ranges().affect(run, hashed, overdue)
          || (mayConvert && isMisplaced(run))) {
        marked.add(run);
      } else {
        flush |= estimate.awaitsFlush();
        validUntil = Math.min(validUntil, estimate.dueAt());
      }
    }
    measures = measured;

    TombstoneDensity tombstones =
        new TombstoneDensity(
            readState.version().tree(), flushed.oldest(), Math.min(tableSize, LEAST_GAIN));
    for (Memtable memtable : readState.memtables()) {
      flush |= isWorthFlushing(memtable, tombstones, flushed, quiet);
      if (memtable.firstExpiry() > flushed.now()) {
        validUntil = Math.min(validUntil, memtable.firstExpiry());
      }
    }
    Optional<Span> purge = Optional.empty();
    forgetFutileScans(flushed.oldest());
    if (mayPurge && hasSlowScans()) {
      tombstoneScanFlush = tombstoneScanFlush == 0 ? snapshots.visible() : tombstoneScanFlush;
      boolean unflushed = readState.version().flushed() < tombstoneScanFlush;
      flush |= unflushed;
      purge = unflushed ? Optional.empty() : takeScannedSpan();
    } else if (mayPurge && marked.isEmpty()) {
      purge = tombstones.spanToPurge();
    }
    return new Findings(flush, marked, overdue > 0, purge, validUntil);
  }

  /** Drops the report of slow scans if purging their range again could remove nothing. */
  private void forgetFutileScans(long oldestSnapshot) {
    if (oldestSnapshot != purgedUnder || oldestSnapshot == Long.MAX_VALUE) {
      purged.clear();
      purgedUnder = oldestSnapshot;
    }
    Predicate<Span> futile =
        span ->
            purged.size() >= MAX_PURGES_UNDER_SNAPSHOT || purged.stream().anyMatch(span::overlaps);
    if (tombstoneScans.worst().filter(futile).isPresent()) {
      tombstoneScans.forget();
      tombstoneScanFlush = 0;
    }
  }

  private Optional<Span> takeScannedSpan() {
    Optional<Span> span = tombstoneScans.worst();
    span.ifPresent(purged::add);
    tombstoneScans.forget();
    tombstoneScanFlush = 0;
    return span;
  }

  private static long overdue(RangeTombstones ranges) {
    long[] sequences = ranges.list().stream().mapToLong(range -> range.sequence).sorted().toArray();
    return sequences.length <= MAX_RANGES ? 0 : sequences[sequences.length - MAX_RANGES / 2];
  }

  private boolean isMisplaced(Run run) {
    return RunNotes.of(run).largestInline() >= threshold
        || RunNotes.of(run).smallestSeparated() < threshold;
  }

  private GarbageEstimate estimateOf(
      Table table, Visibility flushed, Visibility all, Map<Long, Measure> measured) {
    Run run = table.run();
    boolean affected = all.ranges().affect(run, all.order().isHashed(), all.oldest());
    if (!affected && RunNotes.of(run).firstExpiry() > flushed.now()) {
      return new GarbageEstimate(RunNotes.of(run).firstExpiry(), false);
    }
    long newest = all.ranges().newest();
    Basis basis =
        affected
            ? new Basis(flushed.ranges().newest(), newest, Math.min(all.oldest(), newest))
            : new Basis(0, 0, 0);
    Measure measure = measures.get(run.id());
    if (measure == null || !measure.basis.equals(basis)) {
      measure = new Measure(basis, measure(table, flushed, all));
    }
    measured.put(run.id(), measure);
    return measure.estimate;
  }

  private GarbageEstimate measure(Table table, Visibility flushed, Visibility all) {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
    try {
      return GarbageEstimate.of(table, flushed, all);
    } catch (CorruptionException e) {
      Diagnostics.log(WARNING, "Clean-up skips a damaged table.", e);
      return GarbageEstimate.NONE;
    }
  }

  /** A memtable does not count its expired or range-deleted entries, so those wait for quiet. */
  private static boolean isWorthFlushing(
      Memtable memtable, TombstoneDensity tombstones, Visibility flushed, boolean quiet) {
    if (memtable.isEmpty()) {
      return false;
    }
    Tally both =
        tombstones
            .total()
            .plus(new Tally(2 * memtable.tombstones(), memtable.keys(), memtable.size()));
    boolean mayHoldDead = memtable.firstExpiry() <= flushed.now() || !memtable.ranges().isEmpty();
    return (memtable.tombstones() > 0 && tombstones.isWorthwhile(both))
        || (mayHoldDead && quiet && memtable.size() >= tombstones.leastGain());
  }
}
