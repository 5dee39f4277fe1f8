package dev.tegula.zoned.volume;

import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;

/**
 * Resets zones that have no live data, and finishes zones that accept no more. The lock allows one
 * thread at a time.
 *
 * <p>A zone is reset only after the journal durably records that no file uses it, and after its
 * last reader has unpinned it.
 */
final class ZoneResetter {
  private final ZoneDevice device;
  private final ZoneManager zones;
  private final Journal journal;
  private final ReentrantLock lock = new ReentrantLock();
  private final LongAdder count = new LongAdder();

  ZoneResetter(ZoneDevice device, ZoneManager zones, Journal journal) {
    this.device = device;
    this.zones = zones;
    this.journal = journal;
  }

  long count() {
    return count.sum();
  }

  void resetDead() {
    lock.lock();
    try {
      List<DataZone> dead = zones.takeDead(zones.emptyCount() <= ZoneAllocator.RESERVE);
      if (!dead.isEmpty()) {
        journal.commit();
      }
      for (DataZone zone : dead) {
        zone.retire();
        if (tryTo(device::reset, zone)) {
          zones.emptied(zone);
          count.increment();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  void finishClosed() {
    lock.lock();
    try {
      for (DataZone zone : zones.unfinished()) {
        tryTo(device::finish, zone);
        zones.finished(zone);
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Runs a command on a zone. If the zone has become read-only or offline, excludes it and returns
   * false.
   */
  private boolean tryTo(IntConsumer command, DataZone zone) {
    Optional<Zone.State> failedState = DeviceLayout.failedStateOf(device, zone.index, command);
    failedState.ifPresent(state -> zones.exclude(zone.index, state));
    return failedState.isEmpty();
  }
}
