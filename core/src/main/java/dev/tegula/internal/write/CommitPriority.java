package dev.tegula.internal.write;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a transaction that keeps losing conflicts run while other writers wait. Thread-safe.
 *
 * <p>It is not a lock, since the transaction's function may itself be waiting for one of those
 * writers. Each turn has a deadline, after which they go on. A writer waits for at most one turn,
 * so only a bounded number can still get in a turn's way.
 */
final class CommitPriority {
  private record Turn(Thread owner, long deadline, CountDownLatch ended) {}

  private final Semaphore free = new Semaphore(1, true);
  private final LongSupplier nanoTime;
  private volatile @Nullable Turn current;

  CommitPriority(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  long now() {
    return nanoTime.getAsLong();
  }

  /**
   * Runs the attempts during one turn of the given length. If no turn is free within that time,
   * they run without one.
   */
  <T> T during(long nanos, Supplier<T> attempts) {
    Turn turn = current;
    if ((turn != null && turn.owner == Thread.currentThread())
        || !Uninterruptibles.tryAcquireUninterruptibly(free, Duration.ofNanos(nanos))) {
      return attempts.get();
    }
    CountDownLatch ended = new CountDownLatch(1);
    try {
      current = new Turn(Thread.currentThread(), nanoTime.getAsLong() + nanos, ended);
      return attempts.get();
    } finally {
      current = null;
      ended.countDown();
      free.release();
    }
  }

  /** Waits out another thread's turn, if there is one, but for no longer than a limit. */
  void giveWay(long mostNanos) {
    Turn turn = current;
    if (turn != null && turn.owner != Thread.currentThread()) {
      boolean unused =
          Uninterruptibles.awaitUninterruptibly(
              turn.ended,
              Duration.ofNanos(Math.min(mostNanos, turn.deadline - nanoTime.getAsLong())));
    }
  }
}
