package dev.tegula.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.cache.BlockCache;
import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.feed.CommitReader;
import dev.tegula.internal.feed.LogSource;
import dev.tegula.internal.feed.OwnLog;
import dev.tegula.internal.feed.SyncMarks;
import dev.tegula.internal.follow.Follower;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.keyspace.FlushScheduler;
import dev.tegula.internal.keyspace.IngestJob;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.keyspace.MemtableFlusher;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.PrefetchBudget;
import dev.tegula.internal.read.ReadState;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.ErrorHandler;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.ReserveFile;
import dev.tegula.internal.schedule.ReserveScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.write.CommitPipeline;
import dev.tegula.internal.write.FollowerMemtables;
import dev.tegula.internal.write.MemtableManager;
import dev.tegula.internal.write.OperandResolver;
import dev.tegula.internal.write.Sequencer;
import dev.tegula.internal.write.SpaceAdmission;
import dev.tegula.internal.write.TransactionRunner;
import dev.tegula.internal.write.WriteController;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One open store. It creates the store-wide services and the keyspaces, runs {@link Recovery} at
 * the start and {@link Shutdown} at the end, and then releases everything in order. An operation
 * that needs several of those parts, such as a flush, a bulk load or opening a feed, starts here.
 *
 * <p>Each part does its own locking. Locks are taken in this order: {@code closeLock}, the
 * keyspaces' lock, the commit lock, the version set's or the WAL's lock, and the read states' lock.
 * A scheduler pass takes only the last.
 */
public final class Engine implements AutoCloseable {
  public final CommitPipeline pipeline;
  public final TransactionRunner transactions;
  public final Counters counters;
  public final LeakDetector leaks;
  public final VersionSet versions;
  public final Keyspaces keyspaces;
  public final StoreLocation location;
  private final ErrorHandler errors;
  private final JobScheduler scheduler;
  private final SpaceManager space;

  private final Snapshots snapshots;
  private final Wal wal;
  private final ObsoleteFileDeleter deleter;
  private final FlushScheduler flushes;
  private final WriteBufferManager.@Nullable Account account;

  private final Recovery recovery;
  private final Shutdown shutdown;
  private final @Nullable Follower follower;

  private final ReentrantLock closeLock = new ReentrantLock();
  private @Nullable Meters meters;

  /** Until this is set the memtables belong to recovery, which does not hold the commit lock. */
  private volatile boolean opened;

  /** Creates the parts. They hold nothing that must be released until the WAL is replayed. */
  private Engine(StoreLocation location, Env env) {
    Config config = location.config();
    Storage storage = location.storage();
    ManifestState state = location.state();
    long id = state.storeId();
    long hashMask = env.hashMask().applyAsLong(id);
    FatalError fatalError = new FatalError();
    Sequencer sequencer = new Sequencer(fatalError);
    WalFiles segments = new WalFiles(location.walStorage(), id, state.names(), this::isRetained);
    ReadSettings reads = readSettings(config, env);

    this.location = location;
    counters = new Counters(storage.location());
    storage.zones().ifPresent(counters::include);
    errors =
        new ErrorHandler(
            fatalError,
            storage.location(),
            config.get(StorageProvider.READ_ONLY),
            counters.failures);
    scheduler = new JobScheduler(env.scheduler(), errors);
    ReserveFile reserveFile = new ReserveFile(storage, counters.writesOf(Stats.Cause.PADDING));
    space = new SpaceManager(storage, config, reserveFile);

    snapshots = new Snapshots(sequencer::visible, env.clock());
    leaks =
        new LeakDetector(
            env.scheduler(),
            storage.location(),
            config.get(OptionKeys.LEAKS_TRACE),
            counters.leaks);
    versions =
        new VersionSet(
            storage,
            new BlobFiles(storage, segments, reads),
            new Manifest(storage, counters.writesOf(Stats.Cause.MANIFEST)),
            fatalError,
            state,
            changed -> space.setFiles(changed.bytes(), changed::largestFile));
    wal =
        new Wal(
            segments,
            state.flushPoint().firstSegment(),
            number -> versions.state().keepsSegment(number),
            counters.writesOf(Stats.Cause.LOG));
    deleter = new ObsoleteFileDeleter(scheduler, space);
    flushes =
        new FlushScheduler(
            scheduler,
            space,
            versions,
            new MemtableFlusher(wal, snapshots, counters),
            config.get(OptionKeys.FLUSH_THREADS));
    keyspaces =
        new Keyspaces(
            config,
            storage,
            versions,
            hashed -> new KeyOrder(id, hashed, hashMask),
            reads,
            snapshots,
            scheduler,
            space,
            deleter,
            PrefetchBudget.of(env.scheduler(), config.get(OptionKeys.VALUES_PREFETCH)),
            counters,
            this::requestFlush);

    keyspaces.defaultTree().supply(env.callbacks());
    ReserveScheduler reserve = new ReserveScheduler(scheduler, space, reserveFile);
    WriteController controller =
        new WriteController(scheduler, storage.location(), counters, config.writeTimeout());
    WriteBufferManager.Member member =
        new WriteBufferManager.Member(
            this::requestFlush, errors::isHealthy, scheduler::signalWaiters);
    // A read-only store can never flush, so only a budget that it was given counts its memory.
    WriteBufferManager manager =
        errors.isReadOnly() && env.shared() == null ? null : env.memtables();
    account = manager == null ? null : manager.open(member);
    MemtableManager memtables =
        new MemtableManager(
            keyspaces,
            flushes,
            wal,
            sequencer,
            scheduler,
            errors,
            deleter,
            controller,
            new SpaceAdmission(keyspaces, space, reserve, scheduler, snapshots, controller),
            config,
            location.walStorage() == storage,
            account,
            state.flushPoint());
    pipeline =
        new CommitPipeline(
            memtables,
            wal,
            sequencer,
            fatalError,
            controller,
            new OperandResolver(keyspaces, env.clock()),
            counters);
    transactions = new TransactionRunner(pipeline, snapshots, counters);
    recovery = new Recovery(location, wal, versions, memtables, space, errors.isReadOnly());
    shutdown = new Shutdown(pipeline, memtables, wal, flushes, scheduler, reserve, space, versions);
    StoreLocation.Followed followed = location.followed();
    follower =
        followed == null
            ? null
            : new Follower(
                followed.files(),
                versions,
                keyspaces,
                snapshots,
                segments,
                new FollowerMemtables(
                    keyspaces, sequencer, segments, config.get(OptionKeys.MEMTABLE_SIZE)),
                deleter,
                followed.configs());
  }

  /** A follower holds a segment only for the values in it. */
  private boolean isRetained(long segment) {
    return follower == null && versions.state().history().retains(segment);
  }

  private static ReadSettings readSettings(Config config, Env env) {
    SharedResources shared = env.shared();
    return new ReadSettings(
        config.get(OptionKeys.READ_MODE).equals("mapped"),
        env.tables(),
        shared == null ? new BlockCache(config.get(OptionKeys.COMPRESSION_CACHE)) : shared.blocks(),
        new PageFaultDetector(env.scheduler()::nanoTime));
  }

  private void requestFlush() {
    if (opened) {
      pipeline.sealIfQuiet();
    }
  }

  /** Opens or creates the store at a path, given options in their canonical form. */
  public static Engine open(
      Path path, Map<String, String> options, Env env, StoreLocation.Purpose purpose) {
    return open(StoreOpener.at(path, options, env, purpose), env);
  }

  /** Opens a store on any storage, which it then owns. */
  public static Engine open(
      Storage storage, Map<String, String> options, Env env, StoreLocation.Purpose purpose) {
    String kind = options.getOrDefault(OptionKeys.STORAGE.key(), OptionKeys.STORAGE.defaultValue());
    return open(StoreOpener.claim(storage, kind, options, env, purpose), env);
  }

  /** Opens the store in a directory for reading, beside any writer. */
  public static Engine follow(Path path, Map<String, String> options, Env env) {
    return open(FollowerOpener.at(path, options), env);
  }

  /** Opens a store whose location it then owns. */
  public static Engine open(StoreLocation location, Env env) {
    Engine engine = null;
    try {
      engine = new Engine(location, env);
      engine.recover();
      engine.start(env.registry());
      return engine;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, engine == null ? location::close : engine::abort);
      throw e;
    }
  }

  private void recover() {
    if (follower == null) {
      recovery.run();
    } else {
      refresh();
    }
  }

  private void start(@Nullable MeterRegistry registry) {
    if (registry != null) {
      String name = config().get(OptionKeys.METRICS_NAME);
      meters =
          new Meters(registry, name.isEmpty() ? location.storage().location() : name, counters);
      meters.register(gauges());
    }
    if (!isReadOnly()) {
      scheduler.start();
      // Load the memtable's classes during the first pass, or the first write would wait for each
      // in turn.
      Memtable.loadClasses(keyspaces.defaultTree().order());
      scheduler.awaitPass();
    }
    opened = true;
  }

  public Config config() {
    return location.config();
  }

  public InstantSource clock() {
    return snapshots.clock;
  }

  public boolean isReadOnly() {
    return errors.isReadOnly();
  }

  public Gauges gauges() {
    return new Gauges(keyspaces, snapshots, space);
  }

  /**
   * Returns a named keyspace. A writable store first creates it or changes its options, if needed.
   */
  public LsmTree keyspace(String name, Map<String, String> options) {
    requireOpen();
    Optional<LsmTree> unchanged = keyspaces.unchanged(name, options);
    if (unchanged.isPresent() || isReadOnly()) {
      return unchanged.orElseGet(() -> keyspaces.existing(name));
    }
    pipeline.refuseReentry();
    AtomicReference<LsmTree> defined = new AtomicReference<>();
    scheduler.runOnCaller(
        () -> defined.set(keyspaces.define(name, options, pipeline::changeMerger)));
    return requireNonNull(defined.get());
  }

  public void dropKeyspace(String name) {
    pipeline.refuseReentry();
    scheduler.runOnCaller(() -> keyspaces.drop(name, pipeline::drop));
  }

  /** Brings a follower up to date with its writer. Does nothing for any other store. */
  public void refresh() {
    closeLock.lock();
    try {
      requireOpen();
      if (follower != null) {
        keyspaces.exclusively(
            () -> {
              follower.refresh();
              return follower;
            });
      }
    } finally {
      closeLock.unlock();
    }
  }

  /** Returns the {@linkplain LogHistory position} of the last commit that readers see. */
  public long position() {
    while (true) {
      requireOpen();
      if (follower != null) {
        return follower.position();
      }
      // Read in this order, the history has every event before the visible write, unless its start
      // has moved past that write. In that case, try again.
      long visible = snapshots.visible();
      LogHistory history = versions.state().history();
      if (visible >= history.start().sequence()) {
        return history.positionAfter(visible);
      }
    }
  }

  /** Returns a reader of the commits after a position. */
  public CommitReader commits(long after, boolean syncedOnly) {
    requireOpen();
    LogSource log =
        follower != null
            ? follower.log()
            : new OwnLog(
                versions,
                wal,
                snapshots,
                keyspaces.defaultTree().readStates,
                isReadOnly() ? new SyncMarks() : null,
                location.walStorage().location());
    return new CommitReader(log, after, syncedOnly);
  }

  /**
   * Returns how much of each segment a read-only store has replayed, by its name. The caller holds
   * the keyspaces' lock.
   */
  public Map<String, Long> replayed() {
    return follower == null ? recovery.replayed() : follower.replayed();
  }

  public Snapshots.Hold snapshot() {
    requireOpen();
    return snapshots.take();
  }

  /** Runs work on a keyspace's current read state, none of whose files is deleted meanwhile. */
  public void whilePinned(LsmTree tree, BiConsumer<ReadState, Visibility> work) {
    tree.readStates.whilePinned(
        state -> {
          Visibility visibility = snapshots.over(state.version());
          // A follower's snapshots have read states of their own.
          work.accept(state, follower == null ? visibility : visibility.withoutSnapshots());
        });
  }

  /** Flushes every write so far, and returns the sequence number of the last. */
  public long flush() {
    long sequence = pipeline.seal();
    scheduler.await(() -> flushes.hasFlushed(sequence));
    return sequence;
  }

  public void awaitIdle() {
    requireOpen();
    if (!isReadOnly()) {
      keyspaces.all().forEach(LsmTree::requestCleanup);
      scheduler.wakeAll();
      scheduler.await(scheduler::isIdle, scheduler::checkAll);
    }
  }

  /** Ingests entries, whose keys ascend, as tables of their own. */
  public void load(LsmTree tree, Iterator<Map.Entry<byte[], byte[]>> entries) {
    pipeline.refuseReentry();
    scheduler.runOnCaller(
        () -> {
          try (IngestJob ingest =
              new IngestJob(tree, versions, snapshots, space, counters, errors::isClosing)) {
            ingest.write(entries);
            if (!ingest.isEmpty()) {
              pipeline.commit(ingest);
            }
          } catch (CancellationException e) {
            requireOpen();
            tree.requirePresent();
            throw e;
          }
        });
  }

  /** Flushes, and then compacts a span of each keyspace. A null span means all keys. */
  public void compact(Collection<LsmTree> trees, @Nullable Span span) {
    long sequence = flush();
    trees.forEach(tree -> tree.compact(sequence, span));
    deleter.await();
  }

  public void requireOpen() {
    if (errors.isClosing()) {
      throw ClosedErrors.store();
    }
  }

  /** Closes the store. A second caller waits for the first. */
  @Override
  public void close() {
    pipeline.refuseReentry();
    closeLock.lock();
    try {
      if (!errors.isClosing()) {
        scheduler.beginClosing();
        Cleanup.runAll(List.of(isReadOnly() ? scheduler::stop : shutdown::run, this::release));
      }
    } finally {
      closeLock.unlock();
    }
  }

  private void abort() {
    Cleanup.runAll(List.of(scheduler::beginClosing, scheduler::stop, this::release));
  }

  /** Frees everything, once the last reader has left. No job may be running. */
  private void release() {
    Cleanup.runAll(
        List.of(
            this::detach,
            keyspaces::shut,
            flushes::close,
            deleter::drain,
            versions::close,
            wal::close,
            follower == null ? () -> {} : follower::close,
            location::close));
  }

  private void detach() {
    if (account != null) {
      account.close();
    }
    if (meters != null) {
      meters.close();
    }
  }
}
