package dev.tegula.zoned.volume;

import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.FlightRecorder;

/**
 * Zone garbage collection: frees zones by copying the live extents out of those that hold garbage.
 * The lock allows one cleaning thread at a time, which must hold no lease when it starts.
 *
 * <p>A copy is synced before it replaces the original, and a concurrent reader may use either. File
 * names and offsets within files do not change, so the engine is unaware of cleaning.
 */
final class ZoneCleaner {
  private static final int PIECE = 1 << 20;
  private static final boolean RECORDABLE = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private record Copy(FileTable.FileExtent live, Extent extent) {}

  private final ZoneDevice device;
  private final ZoneManager zones;
  private final FileTable fileTable;
  private final ZoneResetter resetter;
  private final CleaningPolicy policy;
  private final ReentrantLock lock = new ReentrantLock();
  private final LongAdder moved = new LongAdder();

  ZoneCleaner(
      ZoneDevice device,
      ZoneManager zones,
      FileTable fileTable,
      ZoneResetter resetter,
      CleaningPolicy policy) {
    this.device = device;
    this.zones = zones;
    this.fileTable = fileTable;
    this.resetter = resetter;
    this.policy = policy;
  }

  long movedBytes() {
    return moved.sum();
  }

  /** Cleans until {@code emptyCount} zones are empty, or no zone is worth cleaning. */
  void cleanUntil(int emptyCount) {
    while (zones.emptyCount() < emptyCount) {
      lock.lock();
      try {
        resetter.resetDead();
        if (zones.emptyCount() < emptyCount && !cleanOne()) {
          return;
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private boolean cleanOne() {
    DataZone victim =
        zones.claimVictim(policy, zones.emptyCount() <= ZoneAllocator.RESERVE).orElse(null);
    if (victim == null) {
      return false;
    }
    boolean cleaned = false;
    try {
      Deque<FileTable.FileExtent> liveExtents = new ArrayDeque<>(fileTable.liveExtentsOf(victim));
      if (RECORDABLE && FlightRecorder.isInitialized()) {
        CleaningEvent.record(device.location(), victim.index, () -> move(liveExtents));
      } else {
        move(liveExtents);
      }
      cleaned = true;
    } finally {
      zones.unclaim(victim, cleaned);
    }
    resetter.resetDead();
    return true;
  }

  /** Copies the extents to other zones, and returns the bytes written. */
  private long move(Deque<FileTable.FileExtent> liveExtents) {
    long before = moved.sum();
    while (!liveExtents.isEmpty()) {
      fill(lease(liveExtents.getFirst().lifetime()), liveExtents);
    }
    return moved.sum() - before;
  }

  private DataZone lease(Placement lifetime) {
    while (true) {
      int since = zones.releaseCount();
      resetter.finishClosed();
      Optional<DataZone> zone = zones.leaseAny(lifetime, 0);
      if (zone.isPresent()) {
        return zone.get();
      }
      if (!zones.awaitRelease(since)) {
        return zones.borrow(lifetime, any -> true).orElseThrow(this::full);
      }
    }
  }

  StoreFullException full() {
    return new StoreFullException(
        "Every zone of "
            + device.location()
            + " is full. Close old snapshots and cursors, or lower table.size and memtable.size.");
  }

  /**
   * Copies extents of one lifetime class into the target, and releases it. If no empty zone is
   * left, it copies extents of every class, since the last empty zone is sure to hold all that
   * remain.
   */
  private void fill(DataZone target, Deque<FileTable.FileExtent> liveExtents) {
    boolean healthy = false;
    try {
      Placement lifetime = liveExtents.getFirst().lifetime();
      List<Copy> copies = new ArrayList<>();
      while (!liveExtents.isEmpty()
          && target.room() > 0
          && (liveExtents.getFirst().lifetime().equals(lifetime) || zones.emptyCount() == 0)) {
        FileTable.FileExtent live = liveExtents.remove();
        Extent head = live.extent().head(target.room());
        if (head.length() < live.extent().length()) {
          liveExtents.push(live.with(live.extent().after(head.length())));
        }
        copies.add(new Copy(live.with(head), copy(head, target)));
      }
      device.sync(target.index);
      copies.forEach(copy -> fileTable.relocate(copy.live, copy.extent));
      healthy = true;
    } finally {
      zones.release(target, healthy);
    }
  }

  private Extent copy(Extent extent, DataZone target) {
    long offset = target.written + extent.offset() - extent.floor();
    byte[] piece = new byte[(int) Math.min(PIECE, extent.footprint())];
    for (long done = 0; done < extent.footprint(); done += PIECE) {
      int length = (int) Math.min(PIECE, extent.footprint() - done);
      device.read(extent.zone().index, extent.floor() + done, piece, 0, length);
      target.append(device, piece, length);
      moved.add(length);
    }
    return new Extent(extent.position(), target, offset, extent.length());
  }
}
