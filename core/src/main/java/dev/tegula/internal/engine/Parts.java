package dev.tegula.internal.engine;

import dev.tegula.Stats;
import dev.tegula.internal.background.Background;
import dev.tegula.internal.background.Catalog;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.Space;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.budget.Commons;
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
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.table.Formats;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.upkeep.Upkeep;
import dev.tegula.internal.values.ValueFiles;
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
import java.util.List;

/**
 * The parts of one store, wired together.
 *
 * <p>Each guards itself. Their locks are taken in this order: commit, catalog or log or background,
 * views.
 */
final class Parts {
  final Counters counters = new Counters();
  final Site site;
  final boolean readOnly;
  final Background background;
  final Views views;
  final Snapshots snapshots;
  final Leaks leaks;
  final Catalog catalog;
  final Log log;
  final Reads reads;
  final Jobs jobs;
  final Gauges gauges;
  final Intake intake;
  final Committer committer;
  final Upkeep upkeep;

  /** Builds the parts, none of which holds anything to release until the log is replayed. */
  Parts(Site site, Host host) {
    Fuse fuse = new Fuse();
    Sequencer sequencer = new Sequencer(fuse);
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

  /** Frees everything, readers' pins first. No job may be running. */
  void release() {
    Cleanup.runAll(
        List.of(
            views::shut,
            reads::closeScans,
            views::drain,
            jobs.collector()::collect,
            jobs.flusher()::close,
            catalog::close,
            log::close,
            site::close));
  }
}
