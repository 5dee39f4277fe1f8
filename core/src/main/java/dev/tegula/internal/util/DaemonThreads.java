package dev.tegula.internal.util;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** Daemon threads that start on demand, end when idle, and are gone once this is closed. */
public final class DaemonThreads implements AutoCloseable {
  private static final int IDLE_SECONDS = 10;

  private final String name;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final ExecutorService pool =
      new ThreadPoolExecutor(
          0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), this::newThread);

  public DaemonThreads(String name) {
    this.name = name;
  }

  Thread newThread(Runnable work) {
    threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
    // Whichever caller happens to start a thread must not leave its thread locals in it.
    Thread thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  public void execute(Runnable task) {
    pool.execute(task);
  }

  public <T> Future<T> submit(Callable<T> task) {
    return pool.submit(task);
  }

  /** Waits for the tasks that are running. */
  @Override
  public void close() {
    pool.shutdown();
    threads.forEach(Uninterruptibles::joinUninterruptibly);
  }
}
