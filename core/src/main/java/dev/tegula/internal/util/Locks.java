package dev.tegula.internal.util;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** Lock idioms for code that runs on its callers' threads. */
public final class Locks {
  private static final long POLL_MILLIS = 100;

  private Locks() {}

  /**
   * Releases a lock if it was taken. Near the end of the stack {@code lock()} can acquire the lock
   * and then throw {@code StackOverflowError}, so it belongs inside the {@code try} whose {@code
   * finally} calls this.
   */
  public static void release(ReentrantLock lock) {
    if (lock.isHeldByCurrentThread()) {
      lock.unlock();
    }
  }

  /** Waits for a signal, with a short timeout in case it is lost. Preserves the interrupt flag. */
  public static void awaitBriefly(Condition condition) {
    awaitBriefly(condition, POLL_MILLIS);
  }

  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  static void awaitBriefly(Condition condition, long millis) {
    boolean interrupted = Thread.interrupted();
    try {
      condition.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tries briefly for a lock. Preserves the interrupt flag. */
  public static boolean tryLock(ReentrantLock lock) {
    return Uninterruptibles.tryLockUninterruptibly(lock, 5, TimeUnit.MILLISECONDS);
  }
}
