package dev.tegula.internal.write;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.tegula.Durability;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.IngestJob;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadPath;
import dev.tegula.internal.read.Validity;
import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Locks;
import dev.tegula.internal.util.ObjectPool;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.wal.Wal;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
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

  private static final Supplier<Validity> ALWAYS = Suppliers.ofInstance(Validity.VALID);

  private final ReentrantLock lock = new ReentrantLock();
  private final MemtableManager memtables;
  private final Wal wal;
  private final Sequencer sequencer;

  private final FatalError fatalError;
  private final Counters counters;
  private final ObjectPool<Batch> batches = new ObjectPool<>(Batch::new);
  private final WriteController controller;
  private final OperandResolver operands;
  final CommitPriority priority;

  /**
   * Whether this thread is in the function of an update or a transaction. An array can be cleared
   * without a call.
   */
  private final ThreadLocal<boolean[]> inFunction = ThreadLocal.withInitial(() -> new boolean[1]);

  /**
   * Whether an update or a transaction has run, so that other stores skip the thread-local. It
   * needs no fence, since a thread looks only for its own update.
   */
  private boolean anyUpdates;

  /** The last write that asked for a sync. */
  private long lastToSync;

  public CommitPipeline(
      MemtableManager memtables,
      Wal wal,
      Sequencer sequencer,
      FatalError fatalError,
      WriteController controller,
      OperandResolver operands,
      Counters counters) {
    this.operands = operands;
    this.priority = new CommitPriority(controller::nanoTime);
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
      commit(tree, key, value, expiry, false, durability, ALWAYS);
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  /** Writes a merge operand, whose expiry is as for {@link Batch#addOperand}. */
  public void merge(LsmTree tree, byte[] key, byte[] operand, long expiry, Durability durability) {
    try {
      commit(tree, key, operand, expiry, true, durability, ALWAYS);
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  /** Commits a batch that is not empty. */
  public void write(Batch batch, Durability durability) {
    writeIf(ALWAYS, batch, durability);
  }

  /**
   * Commits a batch if a check, which runs under the commit lock, finds that its reads are still
   * valid. Returns the result of the check.
   */
  Validity writeIf(Supplier<Validity> check, Batch batch, Durability durability) {
    refuseReentry();
    try {
      return commit(batch, durability, check, controller.now());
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
    priority.giveWay(Long.MAX_VALUE);
    exclusively(() -> memtables.commit(load));
  }

  /** Runs the check and the commit that change a keyspace's merger, between two writes. */
  public void changeMerger(Runnable check, Runnable commit) {
    exclusively(() -> memtables.changeMerger(check, commit));
  }

  /** Runs the step that drops a keyspace, between two writes. */
  public void drop(LsmTree tree, LongConsumer step) {
    exclusively(() -> memtables.drop(tree, step));
  }

  /** Replaces a value by a function of it, with no other write to the key in between. */
  public byte @Nullable [] update(LsmTree tree, byte[] key, Update update, Durability durability) {
    refuseReentry();
    try {
      return replace(tree, key, update, durability);
    } catch (StackOverflowError e) {
      releaseLocks();
      throw e;
    }
  }

  private byte @Nullable [] replace(
      LsmTree tree, byte[] key, Update update, Durability durability) {
    for (int tries = 0; tries < OPTIMISTIC_TRIES; tries++) {
      // Read first, since a get misses writes to a memtable that is newer than its read state.
      long covered = sequencer.visible();
      ReadPath.ExpiringValue old = tree.reads.getWithExpiry(key, null);
      byte[] value = apply(update, old);
      Supplier<Validity> check =
          () ->
              !hasExpired(old) && tree.reads.isUnchangedSince(covered, key)
                  ? Validity.VALID
                  : Validity.CHANGED;
      if (value == Update.UNCHANGED
          || commit(
              tree,
              key,
              value,
              Batch.resolve(update.expiry(old), operands.clock()),
              false,
              durability,
              check)) {
        return value;
      }
    }
    long start = controller.now();
    priority.giveWay(controller.patience());
    try {
      acquire(start);
      sequencer.await(memtables.sequence());
      ReadPath.ExpiringValue old;
      byte[] value;
      do {
        old = tree.reads.getWithExpiry(key, null);
        value = apply(update, old);
      } while (hasExpired(old));
      if (value != Update.UNCHANGED) {
        Batch batch = in(tree, new Batch());
        batch.add(key, value, Batch.resolve(update.expiry(old), operands.clock()));
        commit(batch, durability, ALWAYS, start);
      }
      return value;
    } finally {
      Locks.release(lock);
    }
  }

  private byte @Nullable [] apply(Update update, ReadPath.ExpiringValue old) {
    return inFunction(() -> update.function().apply(old.value()));
  }

  /** A lease must not be renewed once another reader may have seen it gone. */
  private boolean hasExpired(ReadPath.ExpiringValue old) {
    return old.expiry() != EntryKind.NEVER && old.expiry() <= operands.clock().millis();
  }

  /** Calls a user's function that may run more than once, and refuses any write from inside it. */
  <T extends @Nullable Object> T inFunction(Supplier<T> function) {
    if (!anyUpdates) {
      anyUpdates = true;
    }
    boolean[] inside = inFunction.get();
    try {
      inside[0] = true;
      return function.get();
    } finally {
      inside[0] = false;
    }
  }

  /** A write to the default keyspace needs no keyspace marker, which keeps its WAL record small. */
  private static Batch in(LsmTree tree, Batch empty) {
    return tree.id == KeyspaceDefinition.DEFAULT_ID ? empty : empty.use(tree.id);
  }

  private boolean commit(
      LsmTree tree,
      byte[] key,
      byte @Nullable [] value,
      long expiry,
      boolean isOperand,
      Durability durability,
      Supplier<Validity> check) {
    refuseReentry();
    Batch batch = in(tree, batches.take());
    if (isOperand) {
      batch.addOperand(key, requireNonNull(value), expiry);
    } else {
      batch.add(key, value, expiry);
    }
    // This cache miss is a quarter of a put's time, so it is taken before the lock.
    tree.readStates.prefetchForWrite(key);
    boolean committed = commit(batch, durability, check, controller.now()) == Validity.VALID;
    if (batch.userBytes() <= ObjectPool.MAX_BYTES) {
      batch.clear();
      batches.giveBack(batch);
    }
    return committed;
  }

  /**
   * This is one long method on purpose. HotSpot inlines no method of over 325 bytes, so it compiles
   * the write path once, and not again inside each caller.
   */
  private Validity commit(
      Batch given, Durability durability, Supplier<Validity> check, long start) {
    if (given.hasOperands()) {
      // Resolving once outside the lock caches the tables that the second time, under the lock,
      // will read.
      operands.resolve(given);
    }
    if (!lock.isHeldByCurrentThread()) {
      priority.giveWay(controller.patience());
    }
    long last = 0;
    long awaited;
    try {
      try {
        acquire(start);
        memtables.makeRoom(given);
        Validity validity = check.get();
        if (validity != Validity.VALID) {
          // The next attempt must see the write that was in the way, which may still be waiting for
          // its sync.
          long inTheWay = memtables.sequence();
          lock.unlock();
          sequencer.await(inTheWay);
          return validity;
        }
        Batch batch = given.hasOperands() ? operands.resolve(given) : given;
        memtables.stage(batch);
        long before = memtables.sequence();
        last = before + batch.count();
        try {
          memtables.commit(batch, durability);
          counters.addUserBytes(batch.userBytes());
        } catch (Error e) {
          // The WAL may have these sequence numbers, so no other writer may get the lock first.
          fatalError.set(e);
          throw e;
        }
        if (durability == Durability.SYNC) {
          lastToSync = last;
        } else if (sequencer.visible() == before) {
          sequencer.reset(last);
          return Validity.VALID;
        }
        awaited = lastToSync;
      } finally {
        Locks.release(lock);
      }
      if (awaited < last) {
        sequencer.await(awaited); // An earlier SYNC write must not be seen before its sync.
        sequencer.publish(last);
      } else {
        syncAndPublish(last);
      }
      return Validity.VALID;
    } catch (Error e) {
      if (last != 0) {
        fatalError.set(e);
      }
      throw e;
    }
  }

  /** A failed sync still publishes, so that later writers do not hang. */
  private void syncAndPublish(long last) {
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

  /**
   * Throws if called from the function of an update or a transaction, whose writes would repeat
   * with each retry.
   */
  public void refuseReentry() {
    if ((anyUpdates && inFunction.get()[0]) || lock.isHeldByCurrentThread()) {
      throw new IllegalStateException(
          "The function passed to update or transact may read the store, but must not write to it directly, flush or close it, or change its keyspaces, since it may run more than once.");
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
