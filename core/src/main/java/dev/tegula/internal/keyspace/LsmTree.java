package dev.tegula.internal.keyspace;

import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.compaction.BlobCollector;
import dev.tegula.internal.compaction.BlobConverter;
import dev.tegula.internal.compaction.BlobRewriter;
import dev.tegula.internal.compaction.CleanupPicker;
import dev.tegula.internal.compaction.CleanupScheduler;
import dev.tegula.internal.compaction.CompactionPicker;
import dev.tegula.internal.compaction.CompactionRunner;
import dev.tegula.internal.compaction.CompactionScheduler;
import dev.tegula.internal.compaction.QuarantineCleaner;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.PrefetchBudget;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * One LSM tree: its key order, options and strategy, its memtables and reads, and the jobs that
 * flush, compact and clean it. The WAL, version set, scheduler and space belong to the whole store.
 *
 * <p>Thread-safe. It has no lock, since each part guards itself.
 */
public final class LsmTree implements AutoCloseable {
  public final ReadPath reads;
  public final FlushScheduler flushes;
  public final CompactionScheduler compactions;
  private final Wal wal;
  private final ReadStates readStates;
  private final BlobCollector blobs;
  private final QuarantineCleaner quarantines;
  private final CleanupScheduler cleanup;
  private final Supplier<IngestJob> ingests;

  /**
   * Creates the tree, and registers its jobs with the scheduler.
   *
   * @param requestFlush seals the active memtable, unless that would mean waiting for a writer
   */
  public LsmTree(
      Config config,
      Wal wal,
      VersionSet versions,
      ReadStates readStates,
      Snapshots snapshots,
      JobScheduler scheduler,
      SpaceManager space,
      PrefetchBudget prefetch,
      Counters counters,
      Runnable requestFlush) {
    this.wal = wal;
    this.readStates = readStates;
    BooleanSupplier cancelled = scheduler::isClosing;
    TombstoneScanTracker tombstoneScans = new TombstoneScanTracker();
    BlobConverter.Rule conversion = new BlobConverter.Rule(config);
    CompactionPicker picker =
        new CompactionPicker(config, versions, snapshots, space, conversion, scheduler::nanoTime);

    // Dispatchers run in this order. Flushes must follow those that stall writers, and clean-up
    // must be last.
    compactions =
        new CompactionScheduler(
            scheduler,
            space,
            picker,
            new CompactionRunner(versions, readStates, snapshots, space, counters),
            config);
    blobs =
        new BlobCollector(
            config,
            scheduler,
            space,
            versions,
            snapshots,
            new BlobRewriter(versions, readStates, snapshots, space, counters));
    flushes =
        new FlushScheduler(
            scheduler,
            space,
            new MemtableFlusher(wal, versions, readStates, snapshots, picker, counters),
            config.get(OptionKeys.FLUSH_THREADS));
    quarantines = new QuarantineCleaner(scheduler, versions, snapshots);
    cleanup =
        new CleanupScheduler(
            scheduler,
            versions,
            snapshots,
            space,
            new CleanupPicker(
                config, readStates, snapshots, space, conversion, tombstoneScans, cancelled),
            compactions,
            counters.failures::sum,
            requestFlush);

    ReadSampler sampler = picker.watchesReads() ? compactions.readSampler : null;
    reads = new ReadPath(readStates, snapshots, prefetch, sampler, tombstoneScans, counters);
    ingests =
        () -> new IngestJob(config, versions, readStates, snapshots, space, counters, cancelled);
  }

  public KeyOrder order() {
    return readStates.order;
  }

  /** Shows readers a new, empty memtable, whose writes will be in the given WAL segment. */
  public MemtableHandle addMemtable(
      long size, long segment, long firstSequence, IntFunction<DirectMemory> allocator) {
    MemtableHandle handle =
        new MemtableHandle(
            new Memtable(size, order(), allocator),
            new WalBlobs(wal.files(), segment),
            firstSequence);
    readStates.add(handle);
    return handle;
  }

  /** Returns whether any range has been scanned, after which memtables are worth keeping sorted. */
  public boolean isScanned() {
    return readStates.scanned;
  }

  /**
   * Returns whether writers should wait for compaction or blob collection before they seal another
   * memtable.
   */
  public boolean stallsWrites() {
    return compactions.stalls() || blobs.stalls();
  }

  public IngestJob newIngest() {
    return ingests.get();
  }

  /** Returns once nothing is left that was obsolete at a flushed sequence number. */
  public void compact(long sequence) {
    compactions.purge(sequence);
    quarantines.await();
    blobs.collectAll(() -> false);
  }

  /** Returns once no blob that was dead at the call is left, or {@code enough} is true. */
  public void collectBlobs(BooleanSupplier enough) {
    blobs.collectAll(enough);
  }

  public int damagedBlobFiles() {
    return blobs.damagedFiles();
  }

  /** Waits for the small jobs that may run while the store closes. */
  public void awaitLastJobs() {
    compactions.awaitLastJobs();
    blobs.awaitLastJobs();
  }

  public void requestCleanup() {
    cleanup.requestCheck();
  }

  /** Deletes what flushes wrote but never committed. No job may be running. */
  @Override
  public void close() {
    flushes.close();
  }
}
