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
final class Resets {
  private final ZoneDevice device;
  private final Plots plots;
  private final Journal journal;
  private final ReentrantLock lock = new ReentrantLock();
  private final LongAdder count = new LongAdder();

  Resets(ZoneDevice device, Plots plots, Journal journal) {
    this.device = device;
    this.plots = plots;
    this.journal = journal;
  }

  long count() {
    return count.sum();
  }

  void resetDead() {
    lock.lock();
    try {
      List<Plot> dead = plots.takeDead(plots.empties() <= Allocator.RESERVE);
      if (!dead.isEmpty()) {
        journal.commit();
      }
      for (Plot plot : dead) {
        plot.retire();
        if (tryTo(device::reset, plot)) {
          plots.emptied(plot);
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
      for (Plot plot : plots.unfinished()) {
        tryTo(device::finish, plot);
        plots.finished(plot);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns false if the command failed because the zone has worn out. */
  private boolean tryTo(IntConsumer command, Plot plot) {
    Optional<Zone.State> wear = Layout.wearOf(device, plot.zone, command);
    wear.ifPresent(state -> plots.exclude(plot.zone, state));
    return wear.isEmpty();
  }
}
