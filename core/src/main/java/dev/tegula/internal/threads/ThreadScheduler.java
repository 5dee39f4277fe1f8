package dev.tegula.internal.threads;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Real time, and a thread for each task. The engine bounds how many it asks for at once. */
public final class ThreadScheduler implements Scheduler {
  private final Workers workers = new Workers("tegula-background");
  private final CountDownLatch closed = new CountDownLatch(1);

  @Override
  public void execute(Runnable task) {
    workers.execute(task);
  }

  @Override
  public void executeLater(Runnable task, Duration delay) {
    workers.execute(
        () -> {
          if (!Uninterruptibles.awaitUninterruptibly(closed, delay)) {
            task.run();
          }
        });
  }

  @Override
  public void await(Lock lock, Condition changed) {
    Locks.nap(changed);
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void close() {
    closed.countDown();
    workers.close();
  }
}
