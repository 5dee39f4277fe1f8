package dev.tegula.internal.compaction;

import com.google.common.primitives.Longs;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.Version;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Finds the runs and key ranges with enough dead data to rewrite. One job at a time owns it. */
public final class CleanupPicker {
  /** With more range tombstones than this, the runs that need the older half are rewritten. */
  private static final int MAX_RANGES = 2048;

  /**
   * The dead share that justifies a rewrite while the store is being written. Below it, ordinary
   * compaction is likely to reach the overwritten values first.
   */
  private static final double WORTHWHILE_IF_BUSY = 0.5;

  private static final long LEAST_GAIN = 64 << 10;
  private static final long LEAST_GAIN_OF_FLUSH = 1 << 20;

  /**
   * How things stand as a check begins.
   *
   * @param quiet whether the store has had no write since the last check
   */
  record Conditions(boolean quiet, boolean mayPurge, GarbageEstimates.Effort effort) {}

  /**
   * What should be done.
   *
   * @param marked the runs to rewrite in place
   * @param purge the keys that the strategy should compact into the last level
   * @param validUntil the time at which expiry alone could change any of this
   */
  record Findings(
      boolean flush,
      List<MarkedForCompaction.Mark> marked,
      boolean urgent,
      Optional<Span> purge,
      long validUntil) {
    static final Findings NONE =
        new Findings(false, List.of(), false, Optional.empty(), EntryKind.NEVER);

    boolean isEmpty() {
      return !flush && marked.isEmpty() && purge.isEmpty();
    }
  }

  final PurgeHistory purges = new PurgeHistory();

  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final SpaceManager space;
  private final BlobConverter.Rule conversion;
  private final TombstoneScanTracker tombstoneScans;
  private final GarbageEstimates estimates;
  private final MemtableGarbage memtableGarbage;
  private final long leastGain;
  private final FilterPeriod filterPeriod;

  /** The write that must be flushed before the range of slow scans is purged, or zero. */
  private long tombstoneScanFlush;

  private long flushedAtCheck = -1;
  private long firstCheck;

  public CleanupPicker(
      Config config,
      ReadStates readStates,
      Snapshots snapshots,
      SpaceManager space,
      BlobConverter.Rule conversion,
      TombstoneScanTracker tombstoneScans,
      BooleanSupplier cancelled) {
    long tableSize = config.get(Shape.TABLE_SIZE);
    this.filterPeriod = new FilterPeriod(config);
    this.readStates = readStates;
    this.snapshots = snapshots;
    this.space = space;
    this.conversion = conversion;
    this.tombstoneScans = tombstoneScans;
    this.estimates = new GarbageEstimates(cancelled);
    this.memtableGarbage = new MemtableGarbage(Math.min(tableSize, LEAST_GAIN_OF_FLUSH));
    this.leastGain = Math.min(tableSize, LEAST_GAIN);
  }

  /** Returns whether scans keep stepping over tombstones. Any thread may ask. */
  boolean hasSlowScans() {
    return tombstoneScans.latest().isPresent();
  }

  Findings pick(Conditions conditions) {
    return readStates.pinning(state -> pick(state, conditions));
  }

  private Findings pick(ReadState readState, Conditions conditions) {
    Version version = readState.version();
    Visibility flushed = snapshots.over(version);
    Visibility all = flushed.with(readState.allRanges());
    long overdue = Math.min(flushed.oldest(), overdue(flushed.ranges()));
    boolean mayConvert = conversion.fitsIn(space);
    boolean flush =
        memtableGarbage.isWorthFlushing(
            readState, Math.min(snapshots.visible(), readStates.lastWrite()), conditions.quiet);
    long validUntil = EntryKind.NEVER;
    List<MarkedForCompaction.Mark> marked = new ArrayList<>();

    estimates.beginPass();
    for (Table table : version.tables().list()) {
      Run run = table.run();
      GarbageEstimate estimate = estimates.of(table, version, flushed, all, conditions.effort);
      boolean replaced =
          isMostlyReplaced(run, version.garbage().deadIn(run), flushed, conditions.quiet);
      long filterAt = readStates.filter() == null ? EntryKind.NEVER : filterPeriod.rewriteTime(run);
      if (replaced
          || filterAt <= snapshots.clock.millis()
          || estimate.dueAt() <= flushed.now()
          || flushed.ranges().affect(run, flushed.order().isHashed(), overdue)
          || (mayConvert && conversion.isBrokenBy(run))) {
        marked.add(
            new MarkedForCompaction.Mark(
                run,
                replaced || conditions.effort != GarbageEstimates.Effort.USUAL,
                estimate.deadShare() * run.bytes()));
      } else {
        flush |= estimate.awaitsFlush();
        validUntil = Longs.min(validUntil, estimate.dueAt(), filterAt);
      }
    }

    TombstoneDensity tombstones =
        new TombstoneDensity(version.tree(), flushed.oldest(), leastGain, purges);
    for (Memtable memtable : readState.memtables()) {
      flush |= isWorthFlushing(memtable, version, tombstones, flushed.now(), conditions.quiet);
      if (memtable.firstExpiry() > flushed.now()) {
        validUntil = Math.min(validUntil, memtable.firstExpiry());
      }
    }

    Optional<Span> purge = Optional.empty();
    if (tombstoneScans.latest().filter(stretch -> !stretch.isRemovable(flushed)).isPresent()) {
      takeScannedSpan();
    }
    if (conditions.mayPurge && hasSlowScans()) {
      tombstoneScanFlush = tombstoneScanFlush == 0 ? readStates.lastWrite() : tombstoneScanFlush;
      boolean unflushed = version.flushed() < tombstoneScanFlush;
      flush |= unflushed;
      purge = unflushed ? Optional.empty() : takeScannedSpan();
    } else if (conditions.mayPurge && marked.isEmpty()) {
      purge = tombstones.spanToPurge();
    }
    if (readStates.filter() != null && !readState.memtables().isEmpty()) {
      long flushAt = filterPeriod.flushTime(unflushedSince(version));
      flush |= flushAt <= snapshots.clock.millis();
      validUntil = Math.min(validUntil, flushAt);
    }
    return new Findings(flush, marked, overdue > 0, purge, validUntil);
  }

  /** Returns when a check first found writes that are newer than a version. */
  private long unflushedSince(Version version) {
    if (version.flushed() != flushedAtCheck) {
      flushedAtCheck = version.flushed();
      firstCheck = snapshots.clock.millis();
    }
    return firstCheck;
  }

  /** Returns whether newer tables hide enough of a run's large values from every reader. */
  private boolean isMostlyReplaced(
      Run run, GarbageCounts.DeadBytes dead, Visibility visibility, boolean quiet) {
    double share = quiet ? GarbageCounts.WORTHWHILE : WORTHWHILE_IF_BUSY;
    return dead.bytes() > 0
        && dead.bytes() >= Math.max(leastGain * GarbageCounts.WORTHWHILE, share * run.bytes())
        && dead.sequence() <= visibility.oldest();
  }

  private Optional<Span> takeScannedSpan() {
    Optional<Span> span = tombstoneScans.latest().map(TombstoneScanTracker.Stretch::span);
    tombstoneScans.forget();
    tombstoneScanFlush = 0;
    return span;
  }

  private static long overdue(RangeTombstones ranges) {
    long[] sequences = ranges.list().stream().mapToLong(range -> range.sequence).sorted().toArray();
    return sequences.length <= MAX_RANGES ? 0 : sequences[sequences.length - MAX_RANGES / 2];
  }

  /**
   * Returns whether a memtable holds enough deletions to flush early. It does not count its expired
   * or range-deleted entries, so those cause a flush only once writes have stopped.
   */
  private boolean isWorthFlushing(
      Memtable memtable, Version version, TombstoneDensity tombstones, long now, boolean quiet) {
    if (memtable.isEmpty()) {
      return false;
    }
    boolean hasRanges = !memtable.ranges().isEmpty();
    boolean mayHoldDead =
        (hasRanges || memtable.firstExpiry() <= now)
            && memtable.size() + memtable.separatedBytes() >= leastGain;
    if (quiet && (mayHoldDead || (hasRanges && !version.quarantined().isEmpty()))) {
      return true;
    }
    TombstoneDensity.Tally own =
        new TombstoneDensity.Tally(2 * memtable.tombstones(), memtable.keys(), memtable.size());
    return memtable.tombstones() > 0 && tombstones.isWorthwhile(tombstones.total().plus(own));
  }
}
