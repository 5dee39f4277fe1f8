package dev.tegula.internal.commit;

import dev.tegula.Durability;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.threads.Locks;
import dev.tegula.internal.view.Reads;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Commits batches from any number of threads.
 *
 * <p>Under the lock a batch gets its sequence numbers and is copied to the memtable and the log.
 * Outside it, writers share syncs and publish.
 *
 * <ol>
 *   <li>The log's order is the order of sequence numbers, and the order of becoming visible.
 *   <li>A batch that is logged is published, or else the fuse blows, so none waits for ever.
 *   <li>A batch is not visible until it is as durable as was asked, or its sync has failed.
 * </ol>
 */
public final class Committer {
  /** How often an update may lose a race before it makes the other writers wait. */
  private static final int OPTIMISTIC_TRIES = 8;

  private static final int SPINS = 64;

  /** What an update read, and a sequence number up to which it is sure to have missed nothing. */
  private record Basis(Lookup lookup, long covered) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Intake intake;
  private final Log log;
  private final Sequencer sequencer;
  private final Reads reads;
  private final Fuse fuse;
  private final Counters counters;
  private final SpareBatches spares = new SpareBatches();

  /** Kept from the first update on. */
  private @Nullable RecentWrites recent;

  public Committer(
      Intake intake, Log log, Sequencer sequencer, Reads reads, Fuse fuse, Counters counters) {
    this.intake = intake;
    this.log = log;
    this.sequencer = sequencer;
    this.reads = reads;
    this.fuse = fuse;
    this.counters = counters;
  }

  /** Puts a value, or deletes the key if it is null. */
  public void write(byte[] key, byte @Nullable [] value, Durability durability) {
    commit(key, value, durability, null);
  }

  /** Commits a batch that is not empty. */
  public void write(Batch batch, Durability durability) {
    refuseReentry();
    commit(batch, durability, null);
  }

  /** Replaces a value by a function of it, with no other write to the key in between. */
  public byte @Nullable [] update(
      byte[] key, UnaryOperator<byte @Nullable []> function, Durability durability) {
    for (int tries = 0; tries < OPTIMISTIC_TRIES; tries++) {
      // Taken first: a get may miss a write that goes to a memtable newer than its view.
      long covered = sequencer.visible();
      Lookup lookup = reads.get(key, null);
      byte[] value = function.apply(lookup.value);
      if (commit(key, value, durability, new Basis(lookup, covered))) {
        return value;
      }
    }
    try {
      acquire();
      sequencer.await(intake.sequence());
      byte[] value = function.apply(reads.get(key, null).value);
      Batch batch = new Batch();
      batch.add(key, value);
      commit(batch, durability, null);
      return value;
    } finally {
      Locks.release(lock);
    }
  }

  private boolean commit(
      byte[] key, byte @Nullable [] value, Durability durability, @Nullable Basis basis) {
    refuseReentry();
    Batch batch = spares.take();
    batch.add(key, value);
    boolean committed = commit(batch, durability, basis);
    spares.giveBack(batch);
    return committed;
  }

  /** Commits a batch, unless it rests on a read that is out of date. */
  private boolean commit(Batch batch, Durability durability, @Nullable Basis basis) {
    long first = 0;
    try {
      try {
        acquire();
        if (basis != null && isOutdated(basis)) {
          return false;
        }
        int staged = intake.stage(batch);
        first = intake.sequence() + 1;
        append(batch, staged, durability);
      } finally {
        Locks.release(lock);
      }
      publish(first, first + batch.count() - 1, durability);
      return true;
    } catch (Error e) {
      if (first != 0) {
        fuse.blow(e);
      }
      throw e;
    }
  }

  private boolean isOutdated(Basis basis) {
    if (recent == null) {
      recent = new RecentWrites(intake.order(), intake.sequence());
    }
    long suspect = recent.latest(basis.lookup.hash);
    if (suspect <= basis.covered) {
      return false;
    }
    sequencer.await(suspect);
    return reads.get(basis.lookup.userKey, null).sequence != basis.lookup.sequence;
  }

  private void append(Batch batch, int staged, Durability durability) {
    // Until the log has answered, an error leaves it unknown whether these numbers are used.
    try {
      intake.commit(batch, staged, durability);
      if (recent != null) {
        recent.add(batch, intake.sequence());
      }
      counters.userBytes.add(batch.userBytes());
    } catch (Error e) {
      fuse.blow(e);
      throw e;
    }
  }

  private void publish(long first, long last, Durability durability) {
    try {
      if (durability == Durability.SYNC) {
        log.sync(last);
      }
    } finally {
      sequencer.publish(first, last);
    }
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    log.sync(exclusively(intake::restoreLog));
  }

  /** Queues every write so far for flushing, and returns the number of the last. */
  public long seal() {
    return exclusively(intake::rotate);
  }

  /**
   * Does the same without waiting for room, once the store is turning writers away. However it
   * ends, no writer touches a memtable afterwards.
   */
  public void sealLast() {
    exclusively(
        () -> {
          fuse.check();
          intake.seal();
        });
  }

  /** Queues the active memtable for flushing, unless that would mean waiting for anyone. */
  public void sealIfQuiet() {
    if (!lock.isLocked() && lock.tryLock()) {
      try {
        intake.rotateIfQuiet();
      } finally {
        lock.unlock();
      }
    }
  }

  private long exclusively(Runnable action) {
    refuseReentry();
    try {
      acquire();
      action.run();
      return intake.sequence();
    } finally {
      Locks.release(lock);
    }
  }

  /** Throws if called from an update's function while that holds up the other writers. */
  public void refuseReentry() {
    if (lock.isHeldByCurrentThread()) {
      throw new IllegalStateException("The function passed to update must not call the store.");
    }
  }

  /** The lock is held for less time than it takes to sleep, so spin first. */
  private void acquire() {
    for (int spins = 0; spins < SPINS; spins++) {
      if (!lock.isLocked() && lock.tryLock()) {
        return;
      }
      Thread.onSpinWait();
    }
    lock.lock();
  }
}
