package dev.tegula.internal.keyspace;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.compaction.Purge;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.PrefetchBudget;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.read.TombstoneScanTracker;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.format.KeyspaceLabel;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Span;
import dev.tegula.spi.StorageProvider;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One keyspace: its key order, options and strategy, its memtables, tables and reads, and the jobs
 * that compact and clean it. The WAL, flushes, manifest and scheduler belong to the whole store.
 *
 * <p>Thread-safe. {@link Keyspaces} makes one change of options or drop at a time, and each part
 * guards itself.
 */
public final class LsmTree {
  public final int id;
  public final String name;
  public final ReadStates readStates;
  public final TreeVersions versions;
  public final ReadPath reads;

  private final TombstoneScanTracker tombstoneScans = new TombstoneScanTracker();
  private final MemtableSorter sorter;
  private final Snapshots snapshots;
  private final ObsoleteFileDeleter deleter;
  private final ObsoleteFileDeleter.Source garbage;
  private volatile Config config;

  private Callbacks callbacks = Callbacks.NONE;
  private volatile @Nullable TreeJobs jobs;

  /** Once it is being dropped, says whether a flush may still read its memtables. */
  private volatile BooleanSupplier isFlushing = () -> false;

  /** Opens a keyspace that the manifest has. It needs {@link #start} before it is used. */
  LsmTree(
      KeyspaceDefinition keyspace,
      Config config,
      TableFactory factory,
      VersionSet versionSet,
      Snapshots snapshots,
      ObsoleteFileDeleter deleter,
      PrefetchBudget prefetch,
      Counters counters) {
    this.id = keyspace.id();
    this.name = keyspace.name();
    this.config = config;
    this.deleter = deleter;
    this.snapshots = snapshots;
    this.readStates = new ReadStates(factory.order(), this::onGarbage);
    this.garbage = new ObsoleteFileDeleter.Source(readStates, this::isStillInUse);
    this.reads = new ReadPath(readStates, snapshots, prefetch, tombstoneScans, counters);
    this.sorter = new MemtableSorter(prefetch.scheduler(), readStates);
    this.versions = versionSet.open(id, factory, new Publisher());
  }

  /**
   * Starts the keyspace's jobs under new options, after any jobs under the old ones have stopped.
   */
  void start(Config options, TreeJobs.Factory factory) {
    TreeJobs next = factory.create(options, versions, readStates, tombstoneScans);
    TreeJobs old = jobs;
    if (old != null) {
      old.group.close();
      old.group.awaitClosed();
    }
    setOptions(options);
    reads.sampleWith(
        next.compactions.readSampler.samplesAnything() ? next.compactions.readSampler : null);
    jobs = next;
    factory.start(next);
  }

  void setOptions(Config options) {
    config = options;

    versions.tableFiles.factory =
        TableFactory.of(options, order(), versions.tableFiles.factory.reads());
    supply(Callbacks.NONE);
  }

  /** Takes a user's functions. It keeps any earlier one that is not replaced. */
  public synchronized void supply(Callbacks supplied) {
    callbacks = supplied.over(callbacks);
    MergeOperator merger = new MergeOperator(config.get(OptionKeys.MERGER), callbacks.merger());
    versions.tableFiles.keyspace = new KeyspaceLabel(id, name, merger.name);
    readStates.setFunctions(merger, callbacks.filter());
    onGarbage();
  }

  private TreeJobs jobs() {
    return requireNonNull(jobs);
  }

  private void onGarbage() {
    deleter.wake(garbage);
  }

  private boolean isStillInUse() {
    // A dispatcher that began before the drop has ended by now, since this runs in a pass too.
    return isDropped() && (jobs().group.hasRunningJobs() || isFlushing.getAsBoolean());
  }

  public Config config() {
    return config;
  }

  /** Returns the size from which a new value is a blob. */
  public int threshold() {
    return jobs().picker.separation.threshold();
  }

  void noteFlush(long bytes) {
    jobs().picker.noteFlush(bytes);
  }

  public KeyOrder order() {
    return readStates.order;
  }

  public boolean isDropped() {
    return versions.isDropped();
  }

  /** Throws if the keyspace has been dropped. */
  public void requirePresent() {
    if (isDropped()) {
      throw ClosedErrors.keyspace(name);
    }
  }

  /**
   * Throws if the store accepts no writes, or background work that concerns this keyspace has
   * failed.
   */
  public void check() {
    jobs().group.check();
  }

  /** Returns the size at which a WAL segment with its blobs should be flushed. */
  public long segmentBytes() {
    return jobs().segmentBytes();
  }

  /** Returns the share of their time that writers should pause for, so that jobs catch up. */
  public double debt() {
    return jobs().debt();
  }

  /**
   * Returns whether writers should wait for compaction or blob collection before they seal another
   * memtable.
   */
  public boolean stallsWrites() {
    return jobs().stallsWrites();
  }

  /** Returns how to cut a flush, or nothing if it should be one run. */
  List<Plan.Output> flushOutputs(Span span, long bytes) {
    return jobs().picker.flushOutputs(span, bytes);
  }

  /** Returns the level for a flush that is one run. */
  int levelFor(Span span) {
    return jobs().picker.levelFor(span);
  }

  /**
   * Compacts a span, or all keys if it is null. Returns once everything in it that was obsolete at
   * a flushed sequence number is gone, or the keyspace has been dropped.
   */
  public void compact(long sequence, @Nullable Span span) {
    // A change of options stops the jobs, and new ones take over.
    for (TreeJobs current = jobs();
        !current.compact(sequence, span) && !isDropped();
        current = jobs()) {
      current.group.awaitClosed();
    }
  }

  /** Starts a purge of all keys that no one waits for, and returns whether it has ended. */
  public BooleanSupplier startPurge(long sequence, BooleanSupplier enough) {
    TreeJobs current = jobs();
    Purge purge = new Purge(sequence, null, true, enough);
    current.compactions.start(purge);
    return () -> purge.hasEnded() || current.group.isClosed();
  }

  /** Returns once no blob that was dead at the call is left, or {@code enough} is true. */
  public void collectBlobs(BooleanSupplier enough) {
    jobs().blobs.collectAll(enough);
  }

  /** Has the memtables' new keys sorted in the background. */
  public void requestSort() {
    sorter.request();
  }

  public void requestCleanup() {
    jobs().cleanup.requestCheck();
  }

  public int damagedFiles() {
    return versions.current().quarantined().size() + jobs().blobs.damagedFiles();
  }

  public long backlog() {
    return config().get(StorageProvider.READ_ONLY)
        ? jobs().picker.readOnlyBacklog()
        : jobs().compactions.backlog();
  }

  /** In a follower, takes a memtable that the writer has flushed away from readers. */
  public void dropMemtable(MemtableHandle flushed) {
    readStates.install(versions.current(), flushed, List.of());
    onGarbage();
  }

  /** Says how to tell, after a drop, whether a flush may still read the memtables. */
  public void beforeDrop(BooleanSupplier flushing) {
    isFlushing = flushing;
  }

  /** Refuses further reads, and leaves what they held to the deleter. No job may be running. */
  void shut() {
    readStates.shut();
    reads.closeScans();
    onGarbage();
  }

  /** Passes each commit on to readers, and then to the jobs. */
  private final class Publisher implements TreeVersions.Listener {
    @Override
    public void install(
        Version version,
        @Nullable MemtableHandle flushed,
        List<TreeVersions.ObsoleteFile> obsolete,
        boolean filtered) {
      if (filtered) {
        readStates.installFiltered(version, obsolete, snapshots);
      } else {
        readStates.install(version, flushed, obsolete);
      }
    }

    @Override
    public void installed() {
      TreeJobs current = jobs;
      if (current != null) {
        current.group.wake();
        onGarbage();
      }
    }

    @Override
    public void drop(List<TreeVersions.ObsoleteFile> obsolete) {
      jobs().group.close();
      readStates.drop(obsolete, () -> ClosedErrors.keyspace(name));
      onGarbage();
    }
  }
}
