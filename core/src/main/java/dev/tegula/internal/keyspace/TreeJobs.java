package dev.tegula.internal.keyspace;

import dev.tegula.internal.compaction.BlobCollector;
import dev.tegula.internal.compaction.BlobConverter;
import dev.tegula.internal.compaction.BlobRewriter;
import dev.tegula.internal.compaction.CleanupPicker;
import dev.tegula.internal.compaction.CleanupScheduler;
import dev.tegula.internal.compaction.CompactionPicker;
import dev.tegula.internal.compaction.CompactionRunner;
import dev.tegula.internal.compaction.CompactionScheduler;
import dev.tegula.internal.compaction.Purge;
import dev.tegula.internal.compaction.QuarantineCleaner;
import dev.tegula.internal.compaction.Subcompactions;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.schedule.ClosingBudget;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobLimit;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import org.jspecify.annotations.Nullable;

/** The background jobs of one keyspace, under one set of options. Thread-safe. */
final class TreeJobs {
  /** Makes the jobs of each keyspace, and holds the limits that they have in common. */
  static final class Factory {
    /**
     * Blob collections and clean-up checks run this many at a time, so one slow keyspace delays no
     * other.
     */
    private static final int OTHER_JOBS = 2;

    private final JobScheduler scheduler;
    private final SpaceManager space;
    private final Snapshots snapshots;
    private final Counters counters;
    private final Runnable requestFlush;
    private final ClosingBudget closing;
    private final JobLimit compactionLimit;
    private final JobLimit blobLimit;
    private final JobLimit cleanupLimit;

    /**
     * {@code requestFlush} seals the active memtables, unless that would mean waiting for a writer.
     */
    Factory(
        Config store,
        JobScheduler scheduler,
        SpaceManager space,
        Snapshots snapshots,
        Counters counters,
        Runnable requestFlush) {
      this.scheduler = scheduler;
      this.space = space;
      this.snapshots = snapshots;
      this.counters = counters;
      this.requestFlush = requestFlush;
      this.closing = new ClosingBudget(store);
      // One more than any keyspace may use, so that a busy one leaves the others a thread.
      this.compactionLimit = scheduler.newLimit(store.get(Shape.COMPACTION_THREADS) + 1);
      this.blobLimit = scheduler.newLimit(OTHER_JOBS);
      this.cleanupLimit = scheduler.newLimit(OTHER_JOBS);
    }

    TreeJobs create(
        Config config,
        TreeVersions versions,
        ReadStates readStates,
        TombstoneScanTracker tombstoneScans) {
      JobGroup group = scheduler.newGroup();
      BlobConverter.Rule conversion = new BlobConverter.Rule(config);
      CompactionPicker picker =
          new CompactionPicker(
              config, versions, readStates, snapshots, space, conversion, scheduler::nanoTime);
      CompactionRunner runner =
          new CompactionRunner(
              versions,
              readStates,
              snapshots,
              space,
              counters,
              new Subcompactions(scheduler, group, config, space.isZoned()),
              config.needsGarbageEstimates());
      BlobRewriter rewriter = new BlobRewriter(versions, readStates, snapshots, space, counters);
      CleanupPicker cleanupPicker =
          new CleanupPicker(
              config, readStates, snapshots, space, conversion, tombstoneScans, group::isClosing);

      // Dispatchers run in this order, and clean-up must be last.
      CompactionScheduler compactions =
          new CompactionScheduler(group, compactionLimit, closing, space, picker, runner, config);
      return new TreeJobs(
          group,
          picker,
          compactions,
          new BlobCollector(
              config, group, blobLimit, closing, space, versions, snapshots, rewriter),
          new QuarantineCleaner(group, versions, snapshots),
          new CleanupScheduler(
              group,
              cleanupLimit,
              versions,
              snapshots,
              space,
              cleanupPicker,
              compactions,
              readStates,
              requestFlush));
    }

    void start(TreeJobs jobs) {
      scheduler.add(jobs.group);
    }
  }

  final JobGroup group;
  final CompactionPicker picker;
  final CompactionScheduler compactions;
  final BlobCollector blobs;
  final CleanupScheduler cleanup;
  private final QuarantineCleaner quarantines;

  private TreeJobs(
      JobGroup group,
      CompactionPicker picker,
      CompactionScheduler compactions,
      BlobCollector blobs,
      QuarantineCleaner quarantines,
      CleanupScheduler cleanup) {
    this.group = group;
    this.picker = picker;
    this.compactions = compactions;
    this.blobs = blobs;
    this.quarantines = quarantines;
    this.cleanup = cleanup;
  }

  /**
   * Removes all that was obsolete at a flushed write. Returns false if the jobs are stopped first.
   */
  boolean compact(long sequence, @Nullable Span span) {
    return compactions.purge(new Purge(sequence, span, true, () -> false))
        && quarantines.await()
        && blobs.collectAll(() -> false);
  }

  double debt() {
    return group.isClosed() ? 0 : Math.max(compactions.debt(), blobs.debt());
  }

  long segmentBytes() {
    return blobs.segmentBytes();
  }

  boolean stallsWrites() {
    return !group.isClosed() && (compactions.stalls() || blobs.stalls());
  }
}
