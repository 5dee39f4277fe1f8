package dev.tegula.internal.util;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Background threads and a timer, for one store or many. They exist only while some store uses
 * them.
 *
 * <p>The monitor guards all state, including that of each store's {@code Member}. Long tasks never
 * get the last thread, so a flush does not wait behind compactions. A task is queued only while a
 * running one will take it.
 */
public final class ThreadPool {
  private static final long POLL_MILLIS = 20;

  private record Task(Member member, Runnable work, boolean isLong) {}

  private record Threads(
      DaemonThreads workers, DaemonThreads timer, ScheduledThreadPoolExecutor alarms) {}

  private final int limit;
  private final Deque<Task> shortTasks = new ArrayDeque<>();
  private final Deque<Task> longTasks = new ArrayDeque<>();
  private @Nullable Threads threads;
  private int members;
  private int running;
  private int runningLong;

  /** {@code limit}, the most tasks that run at once, must be at least two. */
  public ThreadPool(int limit) {
    this.limit = limit;
  }

  public Scheduler newMember() {
    return new Member();
  }

  private boolean hasRoomFor(Task task) {
    return running < limit && (!task.isLong || runningLong < limit - 1);
  }

  private synchronized void submit(Task task) {
    DaemonThreads workers = task.member.join().workers;
    if (hasRoomFor(task)) {
      // A stack overflow may strike after the hand-over. The worker then finds the task uncounted,
      // and drops it. No call comes between the hand-over and the counting.
      boolean[] counted = {false};
      workers.execute(() -> work(task, counted));
      counted[0] = true;
      running++;
      runningLong += task.isLong ? 1 : 0;
    } else {
      (task.isLong ? longTasks : shortTasks).add(task);
    }
    task.member.pending++;
  }

  private void work(Task first, boolean[] counted) {
    synchronized (this) {
      if (!counted[0]) {
        return;
      }
    }
    for (Task task = first; task != null; task = after(task)) {
      try {
        task.work.run();
      } catch (RuntimeException | Error e) {
        // Tasks report their own failures. With a full heap, even logging would end the thread.
      }
    }
  }

  private synchronized @Nullable Task after(Task done) {
    running--;
    runningLong -= done.isLong ? 1 : 0;
    if (--done.member.pending == 0) {
      notifyAll();
    }
    Deque<Task> queue = shortTasks.isEmpty() ? longTasks : shortTasks;
    Task next = queue.peek();
    if (next == null || !hasRoomFor(next)) {
      return null;
    }
    running++;
    runningLong += next.isLong ? 1 : 0;
    return queue.remove();
  }

  private final class Member implements Scheduler {
    private final List<Future<?>> alarms = new ArrayList<>();
    private int pending;
    private boolean joined;
    private boolean closed;

    private Threads join() {
      if (closed) {
        throw new RejectedExecutionException("The store is closed.");
      }
      if (threads == null) {
        DaemonThreads timer = new DaemonThreads("tegula-timer");
        threads =
            new Threads(
                new DaemonThreads("tegula-background"),
                timer,
                new ScheduledThreadPoolExecutor(1, timer::newThread));
        threads.alarms.setRemoveOnCancelPolicy(true);
      }
      members += joined ? 0 : 1;
      joined = true;
      return threads;
    }

    @Override
    public void execute(Runnable task) {
      submit(new Task(this, task, false));
    }

    @Override
    public void executeLong(Runnable task) {
      submit(new Task(this, task, true));
    }

    @Override
    public void executeLater(Runnable task, Duration delay) {
      synchronized (ThreadPool.this) {
        alarms.removeIf(Future::isDone);
        alarms.add(join().alarms.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS));
      }
    }

    @Override
    public void await(Lock lock, Condition changed) {
      Locks.awaitBriefly(changed, POLL_MILLIS);
    }

    @Override
    public long nanoTime() {
      return System.nanoTime();
    }

    @Override
    public void close() {
      Threads last = null;
      synchronized (ThreadPool.this) {
        boolean leaving = joined && !closed;
        closed = true;
        alarms.forEach(alarm -> alarm.cancel(false));
        awaitTasks();
        if (leaving && --members == 0) {
          last = threads;
          threads = null;
        }
      }
      if (last != null) {
        last.alarms.shutdown();
        last.timer.close();
        last.workers.close();
      }
    }

    /** Drops this member's queued tasks, and waits for its running ones. */
    private void awaitTasks() {
      pending -= drop(shortTasks) + drop(longTasks);
      boolean interrupted = false;
      while (pending > 0) {
        try {
          ThreadPool.this.wait();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    private int drop(Deque<Task> queue) {
      int before = queue.size();
      queue.removeIf(task -> task.member == this);
      return before - queue.size();
    }
  }
}
