package dev.tegula.internal.schedule;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A group of job queues, which serve either one keyspace or the whole store. The end of a job wakes
 * its own group and the store's, so idle keyspaces cost a busy one next to nothing. A keyspace's
 * failures stop only the writes to it. Thread-safe.
 */
public final class JobGroup {
  final List<JobQueue> queues = new CopyOnWriteArrayList<>();
  final Object scope;
  private final JobScheduler scheduler;
  private final LongAdder failures = new LongAdder();
  private volatile boolean closed;

  JobGroup(JobScheduler scheduler, boolean storeWide) {
    this.scheduler = scheduler;
    this.scope = storeWide ? ErrorHandler.STORE : this;
  }

  /**
   * Adds a kind of job. Long jobs, which may take minutes, never delay short ones. Dispatchers run
   * in the order in which they were added.
   */
  public JobQueue newQueue(
      String activity, boolean isLong, @Nullable JobLimit limit, Runnable dispatcher) {
    JobQueue queue = new JobQueue(scheduler, this, activity, isLong, limit, dispatcher);
    queues.add(queue);
    return queue;
  }

  /** Posts an event to every queue. */
  public void wake() {
    markWoken();
    scheduler.requestPass();
  }

  void markWoken() {
    queues.forEach(queue -> queue.woken = true);
  }

  /** Throws if the store accepts no writes, or a job of the store or of this group has failed. */
  public void check() {
    scheduler.check(failed -> failed == ErrorHandler.STORE || failed == scope);
  }

  /**
   * Waits for a condition, throwing as {@link #check} does. Returns false if the group is closed
   * first.
   */
  public boolean await(BooleanSupplier condition) {
    AtomicBoolean met = new AtomicBoolean();
    scheduler.await(
        () -> {
          met.set(condition.getAsBoolean());
          return met.get() || closed;
        },
        this::check);
    return met.get();
  }

  public boolean hasRunningJobs() {
    for (JobQueue queue : queues) {
      if (queue.running() > 0) {
        return true;
      }
    }
    return false;
  }

  void countFailure() {
    failures.increment();
  }

  public long failures() {
    return failures.sum();
  }

  /** Waits for a running flush, if flushes have no thread of their own. */
  public void giveWayToFlush() {
    scheduler.flushPause.await();
  }

  public long nanoTime() {
    return scheduler.nanoTime();
  }

  /** Returns whether jobs should stop, because the store or this group is closing. */
  public boolean isClosing() {
    return closed || scheduler.isClosing();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Starts no more jobs, and ignores how the running ones end. */
  public void close() {
    closed = true;
    scheduler.requestPass();
  }

  /** After {@link #close}, waits until no job is running and none can start. */
  public void awaitClosed() {
    scheduler.await(() -> !scheduler.has(this), () -> {});
  }
}
