package dev.tegula.internal.engine;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreFullException;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.internal.wal.WalReplay;
import dev.tegula.internal.write.MemtableManager;
import java.util.Map;
import java.util.TreeMap;

/**
 * Replays the WAL of a store that is being opened. Unless the store is read-only, it then rewrites
 * the manifest, deletes the files that a crash left behind, and queues the recovered memtables for
 * flushing. Reads can begin while they are flushed.
 *
 * <p>It runs once, on the opening thread, before any reader or writer has the store.
 */
final class Recovery {
  private final StoreLocation location;
  private final Wal wal;
  private final VersionSet versions;
  private final MemtableManager memtables;
  private final SpaceManager space;
  private final boolean readOnly;
  private final Map<String, Long> replayed = new TreeMap<>();

  Recovery(
      StoreLocation location,
      Wal wal,
      VersionSet versions,
      MemtableManager memtables,
      SpaceManager space,
      boolean readOnly) {
    this.location = location;
    this.wal = wal;
    this.versions = versions;
    this.memtables = memtables;
    this.space = space;
    this.readOnly = readOnly;
  }

  void run() {
    if (!readOnly && location.state().retention() > 0) {
      wal.syncRecovered();
    }
    FlushPoint flushed = location.state().flushPoint();
    WalReplay.run(wal.files(), flushed.firstSegment(), flushed.sequence(), this::replay);
    long lastRecovered = memtables.endRecovery();
    if (!readOnly) {
      prepareForWrites(lastRecovered);
    }
  }

  private void replay(long sequence, Batch batch, long segment, long offset) {
    memtables.replay(sequence, batch, segment, offset);
    if (readOnly) {
      replayed.put(wal.files().names.log(segment), offset + batch.encoded().size());
    }
  }

  /** A full disk does not stop the store from opening, unless new options must be recorded. */
  private void prepareForWrites(long lastRecovered) {
    versions.recovered(lastRecovered);
    try {
      space.makeRoom(0);
      versions.settle();
      wal.deleteStale();
    } catch (StoreFullException e) {
      if (location.changed()) {
        throw e;
      }
      Diagnostics.log(
          WARNING, "The store opens for reading, and will take writes once there is space.", e);
      wal.fence();
    }
    memtables.seal();
  }

  /** For a read-only store, returns where the replayed frames of each segment end, by file name. */
  Map<String, Long> replayed() {
    return replayed;
  }
}
