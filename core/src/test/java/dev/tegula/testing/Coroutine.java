package dev.tegula.testing;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * A task that can be suspended and resumed. It has a pooled thread for the sake of its stack, but
 * that thread runs only while the caller of {@link #resume} is blocked.
 *
 * <p>All fields belong to whichever of the two threads is running. The semaphores hand them over,
 * and with them everything else that the thread wrote.
 */
final class Coroutine {
  private static final Executor THREADS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("coroutine-%d").setDaemon(true).build());

  private final Runnable task;
  private final Semaphore resumed = new Semaphore(0);
  private final Semaphore stopped = new Semaphore(0);
  private Thread thread;
  private boolean ended;
  private Throwable failure;

  Coroutine(Runnable task) {
    this.task = task;
  }

  /** Runs the task until it suspends itself or ends, and throws whatever it throws. */
  void resume() {
    if (thread == null) {
      THREADS.execute(this::run);
    } else {
      resumed.release();
    }
    stopped.acquireUninterruptibly();
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
    }
  }

  /** Blocks the task, which must be the caller, until the next {@link #resume}. */
  void suspend() {
    stopped.release();
    resumed.acquireUninterruptibly();
  }

  boolean hasEnded() {
    return ended;
  }

  /** Returns the calls that the task is suspended in. */
  Stream<StackTraceElement> stack() {
    return Stream.of(thread.getStackTrace());
  }

  private void run() {
    thread = Thread.currentThread();
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      ended = true;
      stopped.release();
    }
  }
}
