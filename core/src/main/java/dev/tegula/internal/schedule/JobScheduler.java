package dev.tegula.internal.schedule;

import static java.lang.System.Logger.Level.DEBUG;

import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.Locks;
import dev.tegula.internal.util.Rethrown;
import dev.tegula.internal.util.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Runs a store's background jobs in response to events, and lets callers wait for their effects.
 *
 * <p>Each kind of job has a {@link JobQueue}, whose dispatcher decides what to start. An event
 * wakes a queue, and the end of a job wakes its {@link JobGroup}. A <em>pass</em> then finishes the
 * jobs that have ended and runs the dispatchers of the woken queues: those of {@link #first}, of
 * each keyspace, and of {@link #last}.
 *
 * <ol>
 *   <li>Passes run one at a time, and only on background threads. So a dispatcher's own state needs
 *       no lock, and no caller's thread ever plans work.
 *   <li>No thread waits to run a pass. If an event arrives during a pass, that pass queues the next
 *       one, so a slow strategy holds only one thread.
 *   <li>A pass does no I/O and never waits for a job.
 *   <li>A waiter tests its condition after each pass, so the condition must be thread-safe.
 *   <li>A pass that is lost, to a full heap or for lack of a thread, is repeated by the next event
 *       or waiter.
 * </ol>
 */
public final class JobScheduler {
  /** The groups of the jobs that serve the whole store. */
  public final JobGroup first = new JobGroup(this, true);

  public final JobGroup last = new JobGroup(this, true);

  public final FlushPause flushPause = new FlushPause(this);

  final Scheduler executor;
  final ErrorHandler errors;
  private final List<JobGroup> keyspaces = new CopyOnWriteArrayList<>();
  private final List<JobLimit> limits = new CopyOnWriteArrayList<>();
  private final AtomicBoolean passQueued = new AtomicBoolean();
  private final AtomicBoolean passRunning = new AtomicBoolean();
  private final AtomicInteger callerJobs = new AtomicInteger();
  private final ReentrantLock waiters = new ReentrantLock();
  private final Condition changed = waiters.newCondition();

  /** Counts events and starts of passes. It equals {@code handled} only when neither is pending. */
  private final AtomicLong events = new AtomicLong();

  private volatile long handled;
  private volatile boolean passLost;
  private volatile boolean started;

  /** When the earliest timer that a pass has started is due, and when the queues want a pass. */
  private OptionalLong timer = OptionalLong.empty();

  private OptionalLong wanted = OptionalLong.empty();

  public JobScheduler(Scheduler executor, ErrorHandler errors) {
    this.executor = executor;
    this.errors = errors;
  }

  /**
   * Returns a group for the jobs of a keyspace. They do not run until it is {@linkplain #add
   * added}.
   */
  public JobGroup newGroup() {
    return new JobGroup(this, false);
  }

  public void add(JobGroup group) {
    if (!errors.isReadOnly()) {
      keyspaces.add(group);
      group.wake();
    }
  }

  boolean has(JobGroup group) {
    return keyspaces.contains(group) && started;
  }

  public JobLimit newLimit(int max) {
    JobLimit limit = new JobLimit(max);
    limits.add(limit);
    return limit;
  }

  private void forEachQueue(Consumer<JobQueue> action) {
    first.queues.forEach(action);
    keyspaces.forEach(group -> group.queues.forEach(action));
    last.queues.forEach(action);
  }

  /** Lets jobs start. Until then, nothing is written. */
  public void start() {
    started = true;
    wakeAll();
  }

  public void wakeAll() {
    forEachQueue(queue -> queue.woken = true);
    requestPass();
  }

  void markStoreWoken() {
    first.markWoken();
    last.markWoken();
  }

  /** Has a background thread run a pass soon. Requests that arrive before it starts share it. */
  void requestPass() {
    events.incrementAndGet();
    if (started && !passRunning.get() && passQueued.compareAndSet(false, true)) {
      boolean submitted = false;
      try {
        executor.execute(this::runQueuedPass);
        submitted = true;
      } catch (RuntimeException | OutOfMemoryError e) {
        if (started) {
          errors.report(this, ErrorHandler.STORE, "start of background work", e);
        }
      } finally {
        if (!submitted) {
          passLost = true;
          passQueued.set(false);
        }
      }
    }
  }

  private void runQueuedPass() {
    passQueued.set(false);
    runPass();
  }

  /** Runs a pass on this thread, which must be a background thread, unless one is running. */
  void runPass() {
    events.incrementAndGet();
    if (!passRunning.compareAndSet(false, true)) {
      return;
    }
    try {
      pass();
    } catch (RuntimeException | Error e) {
      passLost = true;
      throw e;
    } finally {
      passRunning.set(false);
    }
    if (events.get() != handled) {
      requestPass();
    }
    signalWaiters();
  }

  /** The monitor lets {@link #stop} wait for the pass. */
  private synchronized void pass() {
    long seen = events.incrementAndGet();
    passLost = false;
    if (started) {
      errors.clear(this);
      forEachQueue(JobQueue::finishEndedJobs);
      dispatch(nanoTime());
    }
    handled = seen;
  }

  private void dispatch(long now) {
    wanted = OptionalLong.empty();
    Consumer<JobQueue> dispatch = queue -> queue.dispatch(now);
    first.queues.forEach(dispatch);
    List<JobGroup> ended = new ArrayList<>();
    for (JobGroup group : keyspaces) {
      group.queues.forEach(dispatch);
      if (group.isClosed() && !group.hasRunningJobs()) {
        errors.clearScope(group);
        ended.add(group);
      }
    }
    keyspaces.removeAll(ended);
    limits.forEach(limit -> limit.serveWaiting(now));
    last.queues.forEach(dispatch);
    wanted.ifPresent(due -> startTimer(due, now));
  }

  /** Asks for a pass at a time. One timer serves all the queues. */
  void passAt(long time) {
    if (wanted.isEmpty() || time - wanted.getAsLong() < 0) {
      wanted = OptionalLong.of(time);
    }
  }

  private void startTimer(long due, long now) {
    if (timer.isEmpty() || now - timer.getAsLong() >= 0 || due - timer.getAsLong() < 0) {
      try {
        executor.executeLater(this::runPass, Duration.ofNanos(Math.max(0, due - nanoTime())));
        timer = OptionalLong.of(due);
      } catch (RuntimeException | OutOfMemoryError e) {
        Diagnostics.log(DEBUG, "Could not start a timer. The next event tries again.", e);
      }
    }
  }

  /** Makes waiters test their conditions again. */
  public void signalWaiters() {
    try {
      waiters.lock();
      changed.signalAll();
    } finally {
      Locks.release(waiters);
    }
  }

  /** Runs work on the caller's thread that, like a job, must end before the store can close. */
  public void runOnCaller(Runnable work) {
    callerJobs.incrementAndGet();
    try {
      errors.checkWritable();
      work.run();
    } finally {
      callerJobs.decrementAndGet();
      first.markWoken();
      last.wake();
    }
  }

  /** Throws if the store accepts no writes, or a job that serves the whole store has failed. */
  public void check() {
    check(scope -> scope == ErrorHandler.STORE);
  }

  /** Throws for the failures of any keyspace too. */
  public void checkAll() {
    check(scope -> true);
  }

  void check(Predicate<Object> concerned) {
    errors.checkWritable();
    if (errors.hasFailure()) {
      Optional<Throwable> failure = errors.takeFailure(concerned);
      if (failure.isPresent()) {
        requestPass(); // The retry must not depend on a timer that could not be started.
        throw Rethrown.from(failure.get());
      }
    }
  }

  /** Waits for a condition, throwing as {@link #check} does. */
  public void await(BooleanSupplier condition) {
    await(condition, this::check);
  }

  /** Waits for a condition, unless a check throws first. */
  public void await(BooleanSupplier condition, Runnable check) {
    waitUntil(
        () -> {
          // A job that failed may be what made the condition true, so the check comes second.
          boolean done = condition.getAsBoolean();
          check.run();
          return done;
        });
  }

  /** Waits for a time, throwing as {@link #check} does. */
  public void pause(long nanos) {
    pause(nanos, () -> false, this::check);
  }

  /** Waits for a time or a condition, unless a check throws first. */
  void pause(long nanos, BooleanSupplier done, Runnable check) {
    long end = nanoTime() + nanos;
    try {
      executor.executeLater(this::signalWaiters, Duration.ofNanos(nanos));
    } catch (RuntimeException | OutOfMemoryError e) {
      return; // With no timer to end the wait, it is better not to begin it.
    }
    await(() -> nanoTime() - end >= 0 || done.getAsBoolean(), check);
  }

  /** Waits for the small jobs that keyspaces may run while the store closes. */
  public void awaitLastJobs() {
    waitUntil(
        () -> passLost || isSettled(() -> keyspaces.stream().noneMatch(JobGroup::hasRunningJobs)));
  }

  /** Waits for a condition, or until a queue has no job left that could bring it about. */
  public void awaitWhileBusy(JobQueue queue, BooleanSupplier condition) {
    waitUntil(() -> condition.getAsBoolean() || passLost || isSettled(() -> queue.running() == 0));
  }

  /** Waits until the events so far have been handled, if there is a thread to handle them. */
  public void awaitPass() {
    long posted = events.get();
    waitUntil(() -> handled >= posted || passLost || !started);
  }

  private void waitUntil(BooleanSupplier condition) {
    try {
      waiters.lock();
      while (!condition.getAsBoolean()) {
        if (passLost) {
          requestPass();
        }
        executor.await(waiters, changed);
      }
    } finally {
      Locks.release(waiters);
    }
  }

  /** Returns whether no job is running and none is due. */
  public boolean isIdle() {
    return isSettled(() -> !hasRunningJobs());
  }

  /** Tests a condition between passes, and returns false if an event is still to be handled. */
  private boolean isSettled(BooleanSupplier condition) {
    long seen = events.get();
    return handled == seen && condition.getAsBoolean() && events.get() == seen;
  }

  private boolean hasRunningJobs() {
    return first.hasRunningJobs()
        || last.hasRunningJobs()
        || keyspaces.stream().anyMatch(JobGroup::hasRunningJobs);
  }

  public long nanoTime() {
    return executor.nanoTime();
  }

  public boolean isClosing() {
    return errors.isClosing();
  }

  /** Refuses further writes, cancels large jobs, and retries failed jobs without their pause. */
  public void beginClosing() {
    errors.beginClosing();
    forEachQueue(queue -> queue.skipPause = true);
    wakeAll();
  }

  /** Drops the jobs that have not begun, and waits for the rest. */
  public void stop() {
    synchronized (this) {
      started = false;
    }
    waitUntil(() -> callerJobs.get() == 0);
    executor.close();
  }
}
