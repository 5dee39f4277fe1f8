package dev.tegula.internal.write;

import dev.tegula.internal.util.FatalError;
import dev.tegula.internal.util.Locks;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The sequence number of the last write that readers may see. It only rises, except in a follower
 * whose writer has taken back a failed write. Thread-safe, and the lock serves only for sleeping.
 *
 * <p>Writes enter the memtable in sequence order, and a WAL sync covers every earlier write. So a
 * writer that has synced may publish all writes up to its own. Any other writer must first wait for
 * the latest earlier SYNC write to be published.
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

  /** Publishes cheaply. The caller holds the commit lock, and all earlier writes are visible. */
  void reset(long sequence) {
    visible.setRelease(sequence);
  }

  /** Makes every write up to a sequence number visible. */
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

  /** Waits until a sequence number, which must have been assigned already, is visible. */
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
        Locks.awaitBriefly(advanced);
      }
    } finally {
      Locks.release(lock);
      sleepers.decrementAndGet();
    }
  }
}
