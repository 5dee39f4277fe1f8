package dev.tegula.internal.engine;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.background.IngestJob;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.background.Workshop;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Gauges;
import dev.tegula.internal.metrics.Meters;
import dev.tegula.internal.read.ClosedErrors;
import dev.tegula.internal.read.LeakDetector;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.wal.WalReplay;
import dev.tegula.internal.write.CommitPipeline;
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
  private final JobScheduler background;
  private final ReentrantLock closing = new ReentrantLock();
  private WriteBufferManager.@Nullable Account account;
  private @Nullable Meters meters;

  /** Until this is set the intake belongs to recovery, which holds no lock. */
  private volatile boolean opened;

  private Engine(Parts parts) {
    this.parts = parts;
    this.background = parts.background;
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

  private static Engine open(StoreLocation location, Env env) {
    MeterRegistry registry = env.registry();
    Engine engine = null;
    try {
      engine = new Engine(new Parts(location, env));
      if (env.shared() != null) {
        engine.join(env.shared().memtables());
      }
      engine.recover();
      if (registry != null) {
        engine.meters = new Meters(registry, location.storage().location(), engine.parts.counters);
        engine.meters.register(engine.parts.gauges);
      }
      engine.opened = true;
      engine.background.begin();
      engine.parts.upkeep.begin();
      return engine;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, engine == null ? location::close : engine::abort);
      throw e;
    }
  }

  private void join(WriteBufferManager pool) {
    account =
        pool.open(
            new WriteBufferManager.Member(
                () -> {
                  if (opened) {
                    parts.pipeline.sealIfQuiet();
                  }
                },
                background::isHealthy,
                background::wake));
    parts.memtables.chargeTo(account);
  }

  /** Replays the log into memtables, which are flushed in the background while reads begin. */
  private void recover() {
    FlushPoint flushed = parts.location.contents().flushPoint();
    WalReplay.run(
        parts.log.files(), flushed.firstSegment(), flushed.sequence(), parts.memtables::replay);
    if (parts.readOnly) {
      return;
    }
    try {
      parts.versions.settle();
      parts.log.deleteStale();
    } catch (StoreFullException e) {
      if (parts.location.changed()) {
        throw e;
      }
      Diagnostics.log(
          WARNING, "The store opens for reading, and will take writes once there is space.", e);
      parts.log.fence();
    }
    parts.memtables.seal();
    parts.jobs.reclaimer().onFlushWanted(parts.pipeline::sealIfQuiet);
  }

  public Config config() {
    return parts.location.config();
  }

  public KeyOrder order() {
    return parts.readStates.order;
  }

  public StoreLocation location() {
    return parts.location;
  }

  public Workshop shop() {
    return parts.jobs.shop();
  }

  public LeakDetector leaks() {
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

  public ReadPath reads() {
    return parts.reads;
  }

  public CommitPipeline pipeline() {
    return parts.pipeline;
  }

  public Snapshots.Hold snapshot() {
    requireOpen();
    return parts.snapshots.take();
  }

  /** Flushes every write so far, and returns the number of the last. */
  public long flush() {
    long sequence = parts.pipeline.seal();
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
    parts.pipeline.refuseReentry();
    background.host(
        () -> {
          try (IngestJob load = new IngestJob(shop(), config())) {
            load.write(entries);
            if (!load.isEmpty()) {
              parts.pipeline.commit(load);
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
      throw ClosedErrors.store();
    }
  }

  public Gauges gauges() {
    return parts.gauges;
  }

  @Override
  public void close() {
    parts.pipeline.refuseReentry();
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
      parts.pipeline.sealLast();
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
      parts.versions.condense();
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
