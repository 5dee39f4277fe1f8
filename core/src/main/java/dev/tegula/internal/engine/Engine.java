package dev.tegula.internal.engine;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.Stats;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.background.Background;
import dev.tegula.internal.background.Catalog;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.Loading;
import dev.tegula.internal.background.Space;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.budget.Commons;
import dev.tegula.internal.budget.MemoryPool;
import dev.tegula.internal.commit.Committer;
import dev.tegula.internal.commit.Intake;
import dev.tegula.internal.commit.Sequencer;
import dev.tegula.internal.commit.Stalls;
import dev.tegula.internal.compression.BlockCache;
import dev.tegula.internal.compression.Compression;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.log.Replay;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.metrics.Meters;
import dev.tegula.internal.table.Formats;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.upkeep.Upkeep;
import dev.tegula.internal.values.ValueFiles;
import dev.tegula.internal.view.Closed;
import dev.tegula.internal.view.Leaks;
import dev.tegula.internal.view.Prefetch;
import dev.tegula.internal.view.ReadSampler;
import dev.tegula.internal.view.Reads;
import dev.tegula.internal.view.Snapshots;
import dev.tegula.internal.view.Views;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One open store: its parts, wired together, and the order in which they start and stop.
 *
 * <p>Each part guards itself. Locks are taken in this order: closing, commit, catalog or log or
 * background, views.
 */
public final class Engine implements AutoCloseable {
  private final Counters counters = new Counters();
  private final Fuse fuse = new Fuse();
  private final Sequencer sequencer = new Sequencer(fuse);
  private final Snapshots snapshots;
  private final ReentrantLock closing = new ReentrantLock();
  private final Site site;
  private final Gauges gauges;
  private final Background background;
  private final Views views;
  private final Reads reads;
  private final Catalog catalog;
  private final Log log;
  private final Jobs jobs;
  private final Intake intake;
  private final Committer committer;
  private final Leaks leaks;
  private final Upkeep upkeep;
  private final boolean readOnly;
  private MemoryPool.@Nullable Account account;
  private @Nullable Meters meters;

  /** Until this is set the intake belongs to recovery, which holds no lock. */
  private volatile boolean opened;

  /** Builds the parts, none of which holds anything to release until {@link #recover}. */
  private Engine(Site site, Host host) {
    Config config = site.config();
    Storage storage = site.storage();
    Contents contents = site.contents();
    KeyOrder order =
        new KeyOrder(
            contents.storeId(), contents.hashed(), host.hashMask().applyAsLong(contents.storeId()));
    this.site = site;
    readOnly = config.get(StorageProvider.READ_ONLY);
    background = new Background(host.scheduler(), fuse, counters, storage.location(), readOnly);
    views = new Views(order, background::wake);
    snapshots = new Snapshots(order, sequencer::visible, host.clock());
    leaks = new Leaks(storage.location(), config.get(Keys.LEAKS_TRACE), counters.leaks);

    Formats formats = formats(config, order, host);
    SegmentFiles segments = new SegmentFiles(site.logs(), contents.storeId());
    Manifest manifest = new Manifest(storage, counters.writesOf(Stats.Cause.MANIFEST));
    catalog =
        new Catalog(
            storage,
            new TableFiles(storage, formats),
            new ValueFiles(storage, segments, formats.mapped(), formats.paging()),
            manifest,
            views,
            fuse,
            contents);
    log =
        new Log(
            segments,
            contents.progress().firstLog(),
            number -> catalog.contents().keepsSegment(number),
            counters.writesOf(Stats.Cause.LOG));

    CompactionStrategy strategy = config.newStrategy();
    ReadSampler sampler = new ReadSampler(background::wake);
    Prefetch prefetch = Prefetch.of(host.scheduler(), config.get(Keys.VALUES_PREFETCH));
    reads =
        new Reads(
            views, snapshots, prefetch, strategy instanceof ReadWatcher ? sampler : null, counters);

    storage.zones().ifPresent(counters::include);
    Space space = new Space(storage.zones().orElse(null), background, catalog, strategy, config);
    jobs =
        Jobs.of(
            fuse,
            new Workshop(background, catalog, views, snapshots, space, counters),
            log,
            strategy,
            sampler,
            config);

    gauges = new Instruments(jobs.shop(), jobs.reclaimer(), reads, storage.zones());

    Stalls stalls = new Stalls(background, counters, config.writeTimeout());
    intake = new Intake(views, log, sequencer, jobs, limits(site), stalls, contents.progress());
    committer = new Committer(intake, log, sequencer, reads, fuse, stalls, counters);
    upkeep = new Upkeep(jobs, config, reads.graveyard, leaks, committer::sealIfQuiet);
  }

  private static Formats formats(Config config, KeyOrder order, Host host) {
    Commons commons = host.commons();
    return new Formats(
        config.format(),
        order,
        config.get(Keys.FILTER, FilterKind.class),
        config.get(Keys.FILTER_BITS),
        config.get(Shape.COMPRESSION, Compression.class),
        config.get(Keys.READ_MODE).equals("mapped"),
        commons == null ? new BlockCache(config.get(Keys.COMPRESSION_CACHE)) : commons.blocks(),
        new Paging(host.scheduler()::nanoTime));
  }

  private static Intake.Limits limits(Site site) {
    Config config = site.config();
    return new Intake.Limits(
        config.get(Keys.MEMTABLE_SIZE),
        config.get(Keys.MEMTABLE_COUNT),
        config.threshold(),
        config.get(Keys.VALUES_SEGMENT),
        site.logs() == site.storage());
  }

  /** Opens or creates the store at a path, given options in their canonical form. */
  public static Engine open(
      Path path, Map<String, String> options, Host host, Site.Purpose purpose) {
    return open(Sites.at(path, options, host, purpose), host);
  }

  /** Opens a store on any storage, which it then owns. */
  public static Engine open(
      Storage storage, Map<String, String> options, Host host, Site.Purpose purpose) {
    String kind = options.getOrDefault(Keys.STORAGE.key(), Keys.STORAGE.defaultValue());
    return open(Sites.claim(storage, kind, options, host, purpose), host);
  }

  private static Engine open(Site site, Host host) {
    MeterRegistry registry = host.registry();
    Engine engine = null;
    try {
      engine = new Engine(site, host);
      if (host.commons() != null) {
        engine.join(host.commons().memtables());
      }
      engine.recover();
      if (registry != null) {
        engine.meters = new Meters(registry, site.storage().location(), engine.counters);
        engine.meters.register(engine.gauges);
      }
      engine.opened = true;
      engine.background.begin();
      engine.upkeep.begin();
      return engine;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, engine == null ? site::close : engine::abort);
      throw e;
    }
  }

  private void join(MemoryPool pool) {
    account =
        pool.open(
            new MemoryPool.Member(
                () -> {
                  if (opened) {
                    committer.sealIfQuiet();
                  }
                },
                background::isHealthy,
                background::wake));
    intake.chargeTo(account);
  }

  /** Replays the log into memtables, which are flushed in the background while reads begin. */
  private void recover() {
    Progress flushed = site.contents().progress();
    Replay.run(log.files(), flushed.firstLog(), flushed.sequence(), intake::replay);
    if (readOnly) {
      return;
    }
    try {
      catalog.settle();
      log.deleteStale();
    } catch (StoreFullException e) {
      if (site.changed()) {
        throw e;
      }
      Diagnostics.log(
          WARNING, "The store opens for reading, and will take writes once there is space.", e);
      log.fence();
    }
    intake.seal();
    jobs.reclaimer().onFlushWanted(committer::sealIfQuiet);
  }

  public Config config() {
    return site.config();
  }

  public KeyOrder order() {
    return views.order;
  }

  public Site site() {
    return site;
  }

  public Workshop shop() {
    return jobs.shop();
  }

  public Leaks leaks() {
    return leaks;
  }

  public InstantSource clock() {
    return snapshots.clock;
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  public Counters counters() {
    return counters;
  }

  public Reads reads() {
    return reads;
  }

  public Committer committer() {
    return committer;
  }

  public Snapshots.Hold snapshot() {
    requireOpen();
    return snapshots.take();
  }

  /** Flushes every write so far, and returns the number of the last. */
  public long flush() {
    long sequence = committer.seal();
    background.await(() -> jobs.flusher().hasFlushed(sequence));
    return sequence;
  }

  public void awaitIdle() {
    requireOpen();
    upkeep.lookNow();
    background.awaitIdle();
  }

  /** Writes entries, whose keys ascend, as tables of their own. */
  public void load(Iterator<Map.Entry<byte[], byte[]>> entries) {
    committer.refuseReentry();
    background.host(
        () -> {
          try (Loading load = new Loading(shop(), config())) {
            load.write(entries);
            if (!load.isEmpty()) {
              committer.commit(load);
            }
          }
        });
  }

  public void compact() {
    jobs.compactor().purge(flush());
    jobs.reclaimer().sweep(() -> false);
    jobs.collector().await();
  }

  public void requireOpen() {
    if (background.isClosing()) {
      throw Closed.store();
    }
  }

  public Gauges gauges() {
    return gauges;
  }

  @Override
  public void close() {
    committer.refuseReentry();
    closing.lock();
    try {
      if (!background.isClosing()) {
        background.beginClosing();
        Cleanup.runAll(
            readOnly
                ? List.of(background::stop, this::release)
                : List.of(
                    this::saveMemtables, background::stop, this::condenseManifest, this::release));
      }
    } finally {
      closing.unlock();
    }
  }

  /** Flushing makes the next open quick. If it fails, the log will do, and only that may throw. */
  private void saveMemtables() {
    try {
      committer.sealLast();
    } catch (StoreException e) {
      log.syncAll();
      return;
    }
    if (!jobs.flusher().tryDrainTo(0)) {
      log.syncAll();
    }
  }

  private void condenseManifest() {
    try {
      catalog.condense();
    } catch (StoreException e) {
      Diagnostics.log(WARNING, "Could not rewrite the manifest on closing. Nothing is lost.", e);
    }
  }

  private void abort() {
    background.beginClosing();
    Cleanup.runAll(List.of(background::stop, this::release));
  }

  private void release() {
    Cleanup.runAll(
        List.of(
            this::detach,
            views::shut,
            reads::closeScans,
            views::drain,
            jobs.collector()::collect,
            jobs.flusher()::close,
            catalog::close,
            log::close,
            site::close));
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
