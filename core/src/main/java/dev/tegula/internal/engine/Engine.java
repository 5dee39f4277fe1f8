package dev.tegula.internal.engine;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.background.Background;
import dev.tegula.internal.background.Loading;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.budget.MemoryPool;
import dev.tegula.internal.commit.Committer;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.Keys;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.log.Replay;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.metrics.Meters;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.view.Closed;
import dev.tegula.internal.view.Leaks;
import dev.tegula.internal.view.Reads;
import dev.tegula.internal.view.Snapshots;
import dev.tegula.spi.Storage;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One open store: the order in which its {@link Parts} start and stop, and the calls that take
 * several of them.
 *
 * <p>The lock makes a second closer wait for the first, and is taken before any part's.
 */
public final class Engine implements AutoCloseable {
  private final Parts parts;
  private final Background background;
  private final ReentrantLock closing = new ReentrantLock();
  private MemoryPool.@Nullable Account account;
  private @Nullable Meters meters;

  /** Until this is set the intake belongs to recovery, which holds no lock. */
  private volatile boolean opened;

  private Engine(Parts parts) {
    this.parts = parts;
    this.background = parts.background;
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
      engine = new Engine(new Parts(site, host));
      if (host.commons() != null) {
        engine.join(host.commons().memtables());
      }
      engine.recover();
      if (registry != null) {
        engine.meters = new Meters(registry, site.storage().location(), engine.parts.counters);
        engine.meters.register(engine.parts.gauges);
      }
      engine.opened = true;
      engine.background.begin();
      engine.parts.upkeep.begin();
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
                    parts.committer.sealIfQuiet();
                  }
                },
                background::isHealthy,
                background::wake));
    parts.intake.chargeTo(account);
  }

  /** Replays the log into memtables, which are flushed in the background while reads begin. */
  private void recover() {
    Progress flushed = parts.site.contents().progress();
    Replay.run(parts.log.files(), flushed.firstLog(), flushed.sequence(), parts.intake::replay);
    if (parts.readOnly) {
      return;
    }
    try {
      parts.catalog.settle();
      parts.log.deleteStale();
    } catch (StoreFullException e) {
      if (parts.site.changed()) {
        throw e;
      }
      Diagnostics.log(
          WARNING, "The store opens for reading, and will take writes once there is space.", e);
      parts.log.fence();
    }
    parts.intake.seal();
    parts.jobs.reclaimer().onFlushWanted(parts.committer::sealIfQuiet);
  }

  public Config config() {
    return parts.site.config();
  }

  public KeyOrder order() {
    return parts.views.order;
  }

  public Site site() {
    return parts.site;
  }

  public Workshop shop() {
    return parts.jobs.shop();
  }

  public Leaks leaks() {
    return parts.leaks;
  }

  public InstantSource clock() {
    return parts.snapshots.clock;
  }

  public boolean isReadOnly() {
    return parts.readOnly;
  }

  public Counters counters() {
    return parts.counters;
  }

  public Reads reads() {
    return parts.reads;
  }

  public Committer committer() {
    return parts.committer;
  }

  public Snapshots.Hold snapshot() {
    requireOpen();
    return parts.snapshots.take();
  }

  /** Flushes every write so far, and returns the number of the last. */
  public long flush() {
    long sequence = parts.committer.seal();
    background.await(() -> parts.jobs.flusher().hasFlushed(sequence));
    return sequence;
  }

  public void awaitIdle() {
    requireOpen();
    parts.upkeep.lookNow();
    background.awaitIdle();
  }

  /** Writes entries, whose keys ascend, as tables of their own. */
  public void load(Iterator<Map.Entry<byte[], byte[]>> entries) {
    parts.committer.refuseReentry();
    background.host(
        () -> {
          try (Loading load = new Loading(shop(), config())) {
            load.write(entries);
            if (!load.isEmpty()) {
              parts.committer.commit(load);
            }
          }
        });
  }

  public void compact() {
    parts.jobs.compactor().purge(flush());
    parts.jobs.reclaimer().sweep(() -> false);
    parts.jobs.collector().await();
  }

  public void requireOpen() {
    if (background.isClosing()) {
      throw Closed.store();
    }
  }

  public Gauges gauges() {
    return parts.gauges;
  }

  @Override
  public void close() {
    parts.committer.refuseReentry();
    closing.lock();
    try {
      if (!background.isClosing()) {
        background.beginClosing();
        Cleanup.runAll(
            parts.readOnly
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
      parts.committer.sealLast();
    } catch (StoreException e) {
      parts.log.syncAll();
      return;
    }
    if (!parts.jobs.flusher().tryDrainTo(0)) {
      parts.log.syncAll();
    }
  }

  private void condenseManifest() {
    try {
      parts.catalog.condense();
    } catch (StoreException e) {
      Diagnostics.log(WARNING, "Could not rewrite the manifest on closing. Nothing is lost.", e);
    }
  }

  private void abort() {
    background.beginClosing();
    Cleanup.runAll(List.of(background::stop, this::release));
  }

  private void release() {
    Cleanup.runAll(List.of(this::detach, parts::release));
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
