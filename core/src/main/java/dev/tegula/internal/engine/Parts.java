package dev.tegula.internal.engine;

import dev.tegula.Stats;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.SpaceManager;
import dev.tegula.internal.background.VersionSet;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.cache.BlockCache;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.PrefetchBudget;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.FilterKind;
import dev.tegula.internal.upkeep.CleanupScheduler;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.wal.Wal;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.write.CommitPipeline;
import dev.tegula.internal.write.MemtableManager;
import dev.tegula.internal.write.Sequencer;
import dev.tegula.internal.write.WriteController;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.util.List;

/**
 * The parts of one store, wired together.
 *
 * <p>Each guards itself. Their locks are taken in this order: commit, catalog or log or background,
 * views.
 */
final class Parts {
  final Counters counters = new Counters();
  final StoreLocation location;
  final boolean readOnly;
  final JobScheduler background;
  final ReadStates readStates;
  final Snapshots snapshots;
  final LeakDetector leaks;
  final VersionSet versions;
  final Wal log;
  final ReadPath reads;
  final Jobs jobs;
  final Gauges gauges;
  final MemtableManager memtables;
  final CommitPipeline pipeline;
  final CleanupScheduler upkeep;

  /** Builds the parts, none of which holds anything to release until the log is replayed. */
  Parts(StoreLocation location, Env env) {
    FatalError fatalError = new FatalError();
    Sequencer sequencer = new Sequencer(fatalError);
    Config config = location.config();
    Storage storage = location.storage();
    ManifestState contents = location.contents();
    KeyOrder order =
        new KeyOrder(
            contents.storeId(), contents.hashed(), env.hashMask().applyAsLong(contents.storeId()));
    this.location = location;
    readOnly = config.get(StorageProvider.READ_ONLY);
    background =
        new JobScheduler(env.scheduler(), fatalError, counters, storage.location(), readOnly);
    readStates = new ReadStates(order, background::wake);
    snapshots = new Snapshots(order, sequencer::visible, env.clock());
    leaks =
        new LeakDetector(storage.location(), config.get(OptionKeys.LEAKS_TRACE), counters.leaks);

    TableFactory factory = factory(config, order, env);
    WalFiles segments = new WalFiles(location.logs(), contents.storeId());
    Manifest manifest = new Manifest(storage, counters.writesOf(Stats.Cause.MANIFEST));
    versions =
        new VersionSet(
            storage,
            new TableFiles(storage, factory),
            new BlobFiles(storage, segments, factory.mapped(), factory.pageFaults()),
            manifest,
            readStates,
            fatalError,
            contents);
    log =
        new Wal(
            segments,
            contents.flushPoint().firstSegment(),
            number -> versions.contents().keepsSegment(number),
            counters.writesOf(Stats.Cause.LOG));

    CompactionStrategy strategy = config.newStrategy();
    ReadSampler sampler = new ReadSampler(background::wake);
    PrefetchBudget prefetch =
        PrefetchBudget.of(env.scheduler(), config.get(OptionKeys.VALUES_PREFETCH));
    reads =
        new ReadPath(
            readStates,
            snapshots,
            prefetch,
            strategy instanceof ReadWatcher ? sampler : null,
            counters);

    storage.zones().ifPresent(counters::include);
    SpaceManager space =
        new SpaceManager(storage.zones().orElse(null), background, versions, strategy, config);
    jobs =
        Jobs.of(
            fatalError,
            new Workshop(background, versions, readStates, snapshots, space, counters),
            log,
            strategy,
            sampler,
            config);

    gauges = new EngineGauges(jobs.shop(), jobs.reclaimer(), reads, storage.zones());

    WriteController stalls = new WriteController(background, counters, config.writeTimeout());
    memtables =
        new MemtableManager(
            readStates, log, sequencer, jobs, limits(location), stalls, contents.flushPoint());
    pipeline = new CommitPipeline(memtables, log, sequencer, reads, fatalError, stalls, counters);
    upkeep = new CleanupScheduler(jobs, config, reads.tombstoneScans, leaks, pipeline::sealIfQuiet);
  }

  private static TableFactory factory(Config config, KeyOrder order, Env env) {
    SharedResources shared = env.shared();
    return new TableFactory(
        config.format(),
        order,
        config.get(OptionKeys.FILTER, FilterKind.class),
        config.get(OptionKeys.FILTER_BITS),
        config.get(Shape.COMPRESSION, Compression.class),
        config.get(OptionKeys.READ_MODE).equals("mapped"),
        shared == null ? new BlockCache(config.get(OptionKeys.COMPRESSION_CACHE)) : shared.blocks(),
        new PageFaultDetector(env.scheduler()::nanoTime));
  }

  private static MemtableManager.Limits limits(StoreLocation location) {
    Config config = location.config();
    return new MemtableManager.Limits(
        config.get(OptionKeys.MEMTABLE_SIZE),
        config.get(OptionKeys.MEMTABLE_COUNT),
        config.threshold(),
        config.get(OptionKeys.VALUES_SEGMENT),
        location.logs() == location.storage());
  }

  /** Frees everything, readers' pins first. No job may be running. */
  void release() {
    Cleanup.runAll(
        List.of(
            readStates::shut,
            reads::closeScans,
            readStates::drain,
            jobs.collector()::collect,
            jobs.flusher()::close,
            versions::close,
            log::close,
            location::close));
  }
}
