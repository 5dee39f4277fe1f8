package dev.tegula.internal.write;

import dev.tegula.Durability;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.keyspace.IngestJob;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadPath.VersionedValue;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Locks;
import dev.tegula.internal.util.ObjectPool;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.wal.Wal;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Commits batches from any number of threads.
 *
 * <p>Under the commit lock a batch gets its sequence numbers and is copied to the memtable and the
 * WAL. Outside it, writers share syncs (group commit) and publish their sequence numbers.
 *
 * <ol>
 *   <li>Batches are in the WAL, and become visible, in the order of their sequence numbers.
 *   <li>Every logged batch is published, or a fatal error is set, so no writer waits for ever.
 *   <li>A batch is not visible until it is as durable as was asked, or its sync has failed.
 * </ol>
 */
public final class CommitPipeline {
  /** How often an update may lose a race before it makes the other writers wait. */
  private static final int OPTIMISTIC_TRIES = 8;

  private static final int SPINS = 64;

  /** What the function of an update returns to write nothing. */
  private static final byte[] UNCHANGED = {};

  /** The entry that an update read. The read saw every write up to {@code covered}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Basis(LsmTree tree, byte[] key, long sequence, long covered) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final MemtableManager memtables;
  private final Wal wal;
  private final Sequencer sequencer;

  private final FatalError fatalError;
  private final Counters counters;
  private final ObjectPool<Batch> batches = new ObjectPool<>(Batch::new);
  private final WriteController controller;

  /** Whether this thread is in an update's function. An array can be cleared without a call. */
  private final ThreadLocal<boolean[]> inFunction = ThreadLocal.withInitial(() -> new boolean[1]);

  /** Spares other stores the thread-local. It needs no fence: a thread looks for its own update. */
  private boolean anyUpdates;

  /** The last write that asked for a sync. */
  private long lastToSync;

  /** Null until the first update, so that stores without updates do not pay for it. */
  private @Nullable RecentWrites recent;

  public CommitPipeline(
      MemtableManager memtables,
      Wal wal,
      Sequencer sequencer,
      FatalError fatalError,
      WriteController controller,
      Counters counters) {
    this.controller = controller;
    this.memtables = memtables;
    this.wal = wal;
    this.sequencer = sequencer;

    this.fatalError = fatalError;
    this.counters = counters;
  }

  /** Puts a value, or deletes the key if it is null. */
  public void write(
      LsmTree tree, byte[] key, byte @Nullable [] value, long expiry, Durability durability) {
    try {
      commit(tree, key, value, expiry, durability, null);
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  /** Commits a batch that is not empty. */
  public void write(Batch batch, Durability durability) {
    refuseReentry();
    try {
      commit(batch, durability, null, controller.now());
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  /** An unlock near the end of the stack can overflow too, so it is repeated a few frames up. */
  private void releaseLocks() {
    wal.releaseLocks();
    Locks.release(lock);
  }

  /** Makes a bulk load the next write. */
  public void commit(IngestJob load) {
    exclusively(
        () -> {
          memtables.commit(load);
          recent = null;
        });
  }

  /** Runs the step that drops a keyspace, between two writes. */
  public void drop(LsmTree tree, Runnable step) {
    exclusively(() -> memtables.drop(tree, step));
  }

  /** Sets a key if it has a value, with no other write to it in between. */
  public boolean compareAndSet(
      LsmTree tree,
      byte[] key,
      byte @Nullable [] expected,
      byte @Nullable [] value,
      Durability durability) {
    return update(tree, key, old -> Arrays.equals(old, expected) ? value : UNCHANGED, durability)
        != UNCHANGED;
  }

  /** Replaces a value by a function of it, with no other write to the key in between. */
  public byte @Nullable [] update(
      LsmTree tree, byte[] key, UnaryOperator<byte @Nullable []> function, Durability durability) {
    refuseReentry();
    try {
      return replace(tree, key, function, durability);
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  private byte @Nullable [] replace(
      LsmTree tree, byte[] key, UnaryOperator<byte @Nullable []> function, Durability durability) {
    for (int tries = 0; tries < OPTIMISTIC_TRIES; tries++) {
      // Read first, since a get misses writes to a memtable that is newer than its read state.
      long covered = sequencer.visible();
      VersionedValue old = tree.reads.versionOf(key);
      byte[] value = apply(function, old);
      if (value == UNCHANGED
          || commit(
              tree,
              key,
              value,
              old.expiry(),
              durability,
              new Basis(tree, key, old.sequence(), covered))) {
        return value;
      }
    }
    long start = controller.now();
    try {
      acquire(start);
      sequencer.await(memtables.sequence());
      VersionedValue old = tree.reads.versionOf(key);
      byte[] value = apply(function, old);
      if (value != UNCHANGED) {
        Batch batch = in(tree, new Batch());
        batch.add(key, value, old.expiry());
        commit(batch, durability, null, start);
      }
      return value;
    } finally {
      Locks.release(lock);
    }
  }

  private byte @Nullable [] apply(UnaryOperator<byte @Nullable []> function, VersionedValue old) {
    if (!anyUpdates) {
      anyUpdates = true;
    }
    boolean[] inside = inFunction.get();
    try {
      inside[0] = true;
      return function.apply(old.value());
    } finally {
      inside[0] = false;
    }
  }

  /** Writes to the default keyspace need no switch, and so take no more of the WAL. */
  private static Batch in(LsmTree tree, Batch empty) {
    return tree.id == KeyspaceDefinition.DEFAULT_ID ? empty : empty.use(tree.id);
  }

  private boolean commit(
      LsmTree tree,
      byte[] key,
      byte @Nullable [] value,
      long expiry,
      Durability durability,
      @Nullable Basis basis) {
    refuseReentry();
    Batch batch = in(tree, batches.take());
    batch.add(key, value, expiry);
    boolean committed = commit(batch, durability, basis, controller.now());
    if (batch.userBytes() <= ObjectPool.MAX_BYTES) {
      batch.clear();
      batches.giveBack(batch);
    }
    return committed;
  }

  /** Commits a batch, unless the entry that it was computed from has changed. */
  private boolean commit(Batch batch, Durability durability, @Nullable Basis basis, long start) {
    long last = 0;
    long awaited;
    try {
      try {
        acquire(start);
        if (basis != null && isOutdated(basis)) {
          return false;
        }
        memtables.stage(batch);
        long before = memtables.sequence();
        last = before + batch.count();
        append(batch, durability);
        if (durability == Durability.SYNC) {
          lastToSync = last;
        } else if (sequencer.visible() == before) {
          sequencer.reset(last);
          return true;
        }
        awaited = lastToSync;
      } finally {
        Locks.release(lock);
      }
      publish(awaited, last);
      return true;
    } catch (Error e) {
      if (last != 0) {
        fatalError.set(e);
      }
      throw e;
    }
  }

  private boolean isOutdated(Basis basis) {
    if (recent == null) {
      recent = new RecentWrites(memtables.order(), memtables.sequence());
    }
    long suspect = recent.latest(basis.key);
    if (suspect <= basis.covered) {
      return false;
    }
    sequencer.await(suspect);
    return basis.tree.reads.versionOf(basis.key).sequence() != basis.sequence;
  }

  private void append(Batch batch, Durability durability) {
    // After an Error it is unknown whether the WAL has these sequence numbers, so it is fatal.
    try {
      memtables.commit(batch, durability);
      if (recent != null) {
        recent.add(batch, memtables.sequence());
      }
      counters.userBytes.add(batch.userBytes());
    } catch (Error e) {
      fatalError.set(e);
      throw e;
    }
  }

  /**
   * Makes a write visible. A SYNC write syncs the WAL first, and any other waits for the latest
   * earlier SYNC write. A failed sync still publishes, so that later writers do not hang.
   */
  private void publish(long lastSynced, long last) {
    if (lastSynced < last) {
      sequencer.await(lastSynced);
      sequencer.publish(last);
      return;
    }
    try {
      wal.sync(last);
    } finally {
      sequencer.publish(last);
    }
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    wal.sync(exclusively(memtables::restoreWal));
  }

  /** Queues every write so far for flushing, and returns the number of the last. */
  public long seal() {
    return exclusively(memtables::rotate);
  }

  /** Seals without stalling, when the store is closing. No writer touches a memtable afterwards. */
  public void sealLast() {
    exclusively(
        () -> {
          fatalError.check();
          memtables.seal();
        });
  }

  /** Queues the active memtable for flushing, unless that would mean waiting for anyone. */
  public void sealIfQuiet() {
    if (!lock.isLocked() && lock.tryLock()) {
      try {
        memtables.rotateIfQuiet();
      } finally {
        lock.unlock();
      }
    }
  }

  private long exclusively(Runnable action) {
    refuseReentry();
    try {
      acquire(WriteController.UNTIMED);
      action.run();
      return memtables.sequence();
    } finally {
      Locks.release(lock);
    }
  }

  /** Throws if called from an update's function, whose writes would repeat with each retry. */
  public void refuseReentry() {
    if ((anyUpdates && inFunction.get()[0]) || lock.isHeldByCurrentThread()) {
      throw new IllegalStateException(
          "The function passed to update may read the store, but must not write, flush or close it, or change its keyspaces, since it may run more than once.");
    }
  }

  /** The lock is held for less time than it takes to sleep, so spin first. */
  private void acquire(long start) {
    boolean held = false;
    for (int spins = 0; spins < SPINS && !held; spins++) {
      held = !lock.isLocked() && lock.tryLock();
      if (!held) {
        Thread.onSpinWait();
      }
    }
    if (!held && start == WriteController.UNTIMED) {
      lock.lock();
    } else {
      while (!held && !Locks.tryLock(lock)) {
        controller.check(start);
      }
    }
    controller.begin(start);
  }
}
