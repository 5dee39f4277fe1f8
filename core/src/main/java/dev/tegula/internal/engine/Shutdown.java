package dev.tegula.internal.engine;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.internal.keyspace.FlushScheduler;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.ReserveScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.internal.write.CommitPipeline;
import dev.tegula.internal.write.MemtableManager;
import java.util.List;

/**
 * Ends the background work of a writable store, and leaves its files so that the next open has
 * nothing to recover.
 *
 * <p>It runs once, on the closing thread, after the scheduler has begun to refuse new work.
 */
final class Shutdown {
  private final CommitPipeline pipeline;
  private final MemtableManager memtables;
  private final Wal wal;
  private final FlushScheduler flushes;
  private final JobScheduler scheduler;
  private final ReserveScheduler reserve;
  private final SpaceManager space;
  private final VersionSet versions;

  Shutdown(
      CommitPipeline pipeline,
      MemtableManager memtables,
      Wal wal,
      FlushScheduler flushes,
      JobScheduler scheduler,
      ReserveScheduler reserve,
      SpaceManager space,
      VersionSet versions) {
    this.pipeline = pipeline;
    this.memtables = memtables;
    this.wal = wal;
    this.flushes = flushes;
    this.scheduler = scheduler;
    this.reserve = reserve;
    this.space = space;
    this.versions = versions;
  }

  /** Runs every step, even if an earlier one fails. */
  void run() {
    Cleanup.runAll(
        List.of(
            this::saveMemtables,
            scheduler::awaitLastJobs,
            scheduler::stop,
            reserve::trim,
            this::condenseManifest));
  }

  /** Flushes, to make the next open quick. If that fails, syncing the WAL keeps the writes safe. */
  private void saveMemtables() {
    try {
      pipeline.sealLast();
    } catch (StoreException e) {
      wal.syncAll();
      return;
    }
    if (!flushes.tryDrainTo(0)) {
      wal.syncAll();
    }
  }

  private void condenseManifest() {
    try {
      space.makeRoom(0);
      versions.condense(memtables.isFlushed());
    } catch (StoreException e) {
      Diagnostics.log(WARNING, "Could not rewrite the manifest on closing. Nothing is lost.", e);
    }
  }
}
