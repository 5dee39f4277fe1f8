package dev.tegula.internal.write;

import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Locks;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The number of the last write that readers may see, which only rises.
 *
 * <p>Writes are linked in the order of their numbers, and a sync covers all before it. So a writer
 * that has synced may show every write up to its own, and any other must only wait for the last
 * before it that asked for a sync.
 */
public final class Sequencer {
  private static final int SPINS = 256;

  private final AtomicLong visible = new AtomicLong();
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition advanced = lock.newCondition();
  private final AtomicInteger sleepers = new AtomicInteger();
  private final FatalError fatalError;

  public Sequencer(FatalError fatalError) {
    this.fatalError = fatalError;
  }

  public long visible() {
    return visible.get();
  }

  /** Sets the number for one who has the commit lock, if all earlier writes are visible. */
  void reset(long sequence) {
    visible.setRelease(sequence);
  }

  /** Shows every write up to a number. */
  void publish(long last) {
    visible.accumulateAndGet(last, Math::max);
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
  void await(long sequence) {
    for (int tries = 0; visible.get() < sequence; tries++) {
      if (tries < SPINS) {
        Thread.onSpinWait();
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
        fatalError.check();
        Locks.nap(advanced);
      }
    } finally {
      Locks.release(lock);
      sleepers.decrementAndGet();
    }
  }
}
