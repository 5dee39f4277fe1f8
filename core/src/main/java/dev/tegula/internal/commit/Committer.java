package dev.tegula.internal.commit;

import dev.tegula.Durability;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.view.Reads;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Commits batches from any number of threads.
 *
 * <p>Under the lock a batch gets its sequence numbers and is copied to the memtable and the log.
 * Outside it, writers link their entries side by side, share syncs, and publish.
 *
 * <ol>
 *   <li>The log's order is the order of sequence numbers, and the order of becoming visible.
 *   <li>A batch that gets numbers is always published, so none waits for ever on another.
 *   <li>A batch is not visible until it is as durable as was asked, or its sync has failed.
 * </ol>
 */
public final class Committer {
  /** A single write up to this size goes through a reused batch. */
  private static final int MAX_REUSED = 64 << 10;

  /** How often an update may lose a race before it makes the other writers wait. */
  private static final int OPTIMISTIC_TRIES = 8;

  private static final int SPINS = 64;

  /** A batch that is logged but not yet visible. */
  private record Pending(
      Memtable memtable, int staged, long first, long last, Durability durability) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Intake intake;
  private final Log log;
  private final Sequencer sequencer;
  private final Reads reads;
  private final Counters counters;
  private final Batch single = new Batch();

  /** Kept from the first update on. */
  private @Nullable RecentWrites recent;

  public Committer(Intake intake, Log log, Sequencer sequencer, Reads reads, Counters counters) {
    this.intake = intake;
    this.log = log;
    this.sequencer = sequencer;
    this.reads = reads;
    this.counters = counters;
  }

  /** Puts a value, or deletes the key if it is null. */
  public void write(byte[] key, byte @Nullable [] value, Durability durability) {
    Pending pending;
    lock();
    try {
      pending = append(key, value, durability);
    } finally {
      lock.unlock();
    }
    complete(pending);
  }

  /** Commits a batch that is not empty. */
  public void write(Batch batch, Durability durability) {
    Pending pending;
    lock();
    try {
      pending = append(batch, durability);
    } finally {
      lock.unlock();
    }
    complete(pending);
  }

  /** Replaces a value by a function of it, with no other write to the key in between. */
  public byte @Nullable [] update(
      byte[] key, UnaryOperator<byte @Nullable []> function, Durability durability) {
    for (int tries = 0; ; tries++) {
      boolean optimistic = tries < OPTIMISTIC_TRIES;
      Lookup basis = optimistic ? reads.get(key, null) : null;
      byte[] value = basis == null ? null : function.apply(basis.value);
      Pending pending;
      lock();
      try {
        if (basis == null) {
          sequencer.await(intake.sequence());
          value = function.apply(reads.get(key, null).value);
        } else if (isOutdated(basis)) {
          continue;
        }
        pending = append(key, value, durability);
      } finally {
        lock.unlock();
      }
      complete(pending);
      return value;
    }
  }

  private boolean isOutdated(Lookup basis) {
    if (recent == null) {
      recent = new RecentWrites(intake.sequence());
    }
    long suspect = recent.latest(basis.hash);
    if (suspect <= basis.visible) {
      return false;
    }
    sequencer.await(suspect);
    Lookup now = reads.get(basis.key, null);
    return now.sequence != basis.sequence;
  }

  private Pending append(byte[] key, byte @Nullable [] value, Durability durability) {
    Batch batch = value == null || value.length <= MAX_REUSED ? single : new Batch();
    batch.clear();
    batch.add(key, value);
    return append(batch, durability);
  }

  private Pending append(Batch batch, Durability durability) {
    Memtable memtable = intake.admit();
    long first = intake.sequence() + 1;
    int count = batch.count();
    Pending pending =
        new Pending(memtable, memtable.stage(batch, first), first, first + count - 1, durability);
    log.append(first, batch, durability);
    if (recent != null) {
      recent.add(batch, pending.last);
    }
    counters.userBytes.add(batch.userBytes());
    intake.advance(count);
    return pending;
  }

  private void complete(Pending pending) {
    try {
      pending.memtable.link(pending.staged);
    } catch (RuntimeException | Error e) {
      sequencer.abandon(e);
      throw e;
    }
    try {
      if (pending.durability == Durability.SYNC) {
        log.sync(pending.last);
      }
    } finally {
      sequencer.publish(pending.first, pending.last);
    }
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    log.sync(exclusively(intake::restoreLog));
  }

  /** Queues every write so far for flushing, and returns the number of the last. */
  public long seal() {
    return exclusively(
        () -> {
          intake.restoreLog();
          intake.rotate();
        });
  }

  /** Does the same without waiting for room, once the store is turning writers away. */
  public void sealLast() {
    exclusively(intake::seal);
  }

  private long exclusively(Runnable action) {
    lock();
    try {
      action.run();
      return intake.sequence();
    } finally {
      lock.unlock();
    }
  }

  /** Throws if called from an update's function while that holds up the other writers. */
  public void refuseReentry() {
    if (lock.isHeldByCurrentThread()) {
      throw new IllegalStateException("The function passed to update must not call the store.");
    }
  }

  /** The lock is held for less time than it takes to sleep, so spin first. */
  private void lock() {
    refuseReentry();
    for (int spins = 0; spins < SPINS; spins++) {
      if (!lock.isLocked() && lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }
}
