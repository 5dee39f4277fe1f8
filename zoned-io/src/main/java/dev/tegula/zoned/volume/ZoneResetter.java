package dev.tegula.zoned.volume;

import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneDevice;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;

/**
 * Resets the zones that hold nothing, and finishes those that take no more. The lock keeps that to
 * one thread.
 *
 * <p>A zone is reset only once the journal has durably forgotten all that was in it, and its last
 * reader has left.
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

  /** Returns false if the command failed because the zone has worn out. */
  private boolean tryTo(IntConsumer command, DataZone zone) {
    Optional<Zone.State> failedState = DeviceLayout.failedStateOf(device, zone.index, command);
    failedState.ifPresent(state -> zones.exclude(zone.index, state));
    return failedState.isEmpty();
  }
}
