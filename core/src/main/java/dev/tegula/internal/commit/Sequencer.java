package dev.tegula.internal.commit;

import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.threads.Locks;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes batches visible in the order of their sequence numbers, whatever order they finish in.
 *
 * <p>A batch that finishes early leaves its last number in a ring, at the slot of its first, and
 * whoever finishes the batch before it advances past both. A slot is written only when its number
 * is within one ring of {@code visible}, so no two pending batches share one.
 */
public final class Sequencer {
  private static final int RING = 1 << 10;
  private static final int SPINS = 256;
  private static final int YIELDS = 8;

  private final AtomicLong visible = new AtomicLong();
  private final AtomicLongArray finished = new AtomicLongArray(RING);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition advanced = lock.newCondition();
  private final AtomicInteger sleepers = new AtomicInteger();
  private final Fuse fuse;

  public Sequencer(Fuse fuse) {
    this.fuse = fuse;
  }

  /** Returns the number of the last write that readers may see. */
  public long visible() {
    return visible.get();
  }

  /** Sets the number while there are no writers. */
  void reset(long sequence) {
    visible.set(sequence);
  }

  /** Notes that a batch is in its memtable, and returns once it is visible. */
  void publish(long first, long last) {
    if (visible.get() == first - 1) {
      visible.set(last);
    } else {
      await(first - RING);
      finished.set(slot(first), last);
    }
    long seen = visible.get();
    for (long next = finished.get(slot(seen + 1));
        next > seen;
        next = finished.get(slot(seen + 1))) {
      visible.compareAndSet(seen, next);
      seen = visible.get();
    }
    wakeSleepers();
    await(last);
  }

  private static int slot(long sequence) {
    return (int) (sequence & (RING - 1));
  }

  private void wakeSleepers() {
    if (sleepers.get() > 0) {
      try {
        lock.lock();
        advanced.signalAll();
      } finally {
        Locks.release(lock);
      }
    }
  }

  /** Returns once a number that has been given out is visible. */
  @SuppressWarnings("ThreadPriorityCheck") // The writer ahead may only be waiting for a core.
  void await(long sequence) {
    for (int tries = 0; visible.get() < sequence; tries++) {
      if (tries < SPINS) {
        Thread.onSpinWait();
      } else if (tries < SPINS + YIELDS) {
        Thread.yield();
      } else {
        sleepUntil(sequence);
      }
    }
  }

  private void sleepUntil(long sequence) {
    sleepers.incrementAndGet();
    try {
      lock.lock();
      while (visible.get() < sequence) {
        fuse.check();
        Locks.nap(advanced);
      }
    } finally {
      Locks.release(lock);
      sleepers.decrementAndGet();
    }
  }
}
