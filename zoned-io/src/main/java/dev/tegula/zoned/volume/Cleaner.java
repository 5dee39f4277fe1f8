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
 * Makes empty zones by moving the live extents out of those that are partly dead. The lock keeps
 * that to one thread, which holds no lease when it begins.
 *
 * <p>A copy is synced before it takes the place of the original, and readers find either. Files
 * keep their names and positions, so the engine never notices.
 */
final class Cleaner {
  private static final int PIECE = 1 << 20;
  private static final boolean RECORDABLE = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private record Copy(Ledger.Share share, Extent extent) {}

  private final ZoneDevice device;
  private final Plots plots;
  private final Ledger ledger;
  private final Resets resets;
  private final Cleaning policy;
  private final ReentrantLock lock = new ReentrantLock();
  private final LongAdder moved = new LongAdder();

  Cleaner(ZoneDevice device, Plots plots, Ledger ledger, Resets resets, Cleaning policy) {
    this.device = device;
    this.plots = plots;
    this.ledger = ledger;
    this.resets = resets;
    this.policy = policy;
  }

  long movedBytes() {
    return moved.sum();
  }

  /** Cleans until so many zones are empty, or none is worth cleaning. */
  void cleanUntil(int empties) {
    while (plots.empties() < empties) {
      lock.lock();
      try {
        resets.resetDead();
        if (plots.empties() < empties && !cleanOne()) {
          return;
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private boolean cleanOne() {
    Plot victim = plots.claimVictim(policy, plots.empties() <= Allocator.RESERVE).orElse(null);
    if (victim == null) {
      return false;
    }
    boolean cleaned = false;
    try {
      Deque<Ledger.Share> shares = new ArrayDeque<>(ledger.sharesOf(victim));
      if (RECORDABLE && FlightRecorder.isInitialized()) {
        CleaningEvent.record(device.location(), victim.zone, () -> move(shares));
      } else {
        move(shares);
      }
      cleaned = true;
    } finally {
      plots.unclaim(victim, cleaned);
    }
    resets.resetDead();
    return true;
  }

  /** Returns how many bytes that took. */
  private long move(Deque<Ledger.Share> shares) {
    long before = moved.sum();
    while (!shares.isEmpty()) {
      fill(lease(shares.getFirst().lane()), shares);
    }
    return moved.sum() - before;
  }

  private Plot lease(Placement lane) {
    while (true) {
      int since = plots.now();
      resets.finishClosed();
      Optional<Plot> plot = plots.leaseAny(lane, 0);
      if (plot.isPresent()) {
        return plot.get();
      }
      if (!plots.awaitRelease(since)) {
        return plots.borrow(lane, any -> true).orElseThrow(this::full);
      }
    }
  }

  StoreFullException full() {
    return new StoreFullException(
        "Every zone of "
            + device.location()
            + " is full. Close old snapshots and cursors, or lower table.size and memtable.size.");
  }

  /** Moves shares of one lane to a plot. The last empty zone takes all, as it is sure to. */
  private void fill(Plot target, Deque<Ledger.Share> shares) {
    boolean sound = false;
    try {
      Placement lane = shares.getFirst().lane();
      List<Copy> copies = new ArrayList<>();
      while (!shares.isEmpty()
          && target.room() > 0
          && (shares.getFirst().lane().equals(lane) || plots.empties() == 0)) {
        Ledger.Share share = shares.remove();
        Extent head = share.extent().head(target.room());
        if (head.length() < share.extent().length()) {
          shares.push(share.with(share.extent().after(head.length())));
        }
        copies.add(new Copy(share.with(head), copy(head, target)));
      }
      device.sync(target.zone);
      copies.forEach(copy -> ledger.relocate(copy.share, copy.extent));
      sound = true;
    } finally {
      plots.release(target, sound);
    }
  }

  private Extent copy(Extent extent, Plot target) {
    long offset = target.written + extent.offset() - extent.floor();
    byte[] piece = new byte[(int) Math.min(PIECE, extent.footprint())];
    for (long done = 0; done < extent.footprint(); done += PIECE) {
      int length = (int) Math.min(PIECE, extent.footprint() - done);
      device.read(extent.plot().zone, extent.floor() + done, piece, 0, length);
      target.append(device, piece, length);
      moved.add(length);
    }
    return new Extent(extent.position(), target, offset, extent.length());
  }
}
