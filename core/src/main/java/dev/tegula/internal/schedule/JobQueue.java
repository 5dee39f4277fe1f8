package dev.tegula.internal.schedule;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One kind of background job: its dispatcher, its running jobs, and its pause after a failure.
 *
 * <p>A failed job changes nothing. The queue pauses, for 50 ms at first and at most 2 s, and then
 * runs its dispatcher again. Any thread may call {@link #wake} and {@link #running}, or set a
 * volatile flag. Everything else belongs to the {@link JobScheduler}'s pass.
 */
public final class JobQueue {
  private static final long FIRST_PAUSE = Duration.ofMillis(50).toNanos();
  private static final long LONGEST_PAUSE = Duration.ofSeconds(2).toNanos();

  private final JobScheduler scheduler;
  private final JobGroup group;
  private final @Nullable JobLimit limit;
  private final String activity;
  private final boolean isLong;
  private final Runnable dispatcher;

  private final List<Job> jobs = new CopyOnWriteArrayList<>();
  volatile boolean woken;
  volatile boolean skipPause;
  private boolean paused;
  private long resumeAt;
  private boolean timed;
  private long wakeAt;
  private long nextPause = FIRST_PAUSE;

  JobQueue(
      JobScheduler scheduler,
      JobGroup group,
      String activity,
      boolean isLong,
      @Nullable JobLimit limit,
      Runnable dispatcher) {
    this.scheduler = scheduler;
    this.group = group;
    this.activity = activity;
    this.isLong = isLong;
    this.limit = limit;
    this.dispatcher = dispatcher;
  }

  /** Posts an event: the dispatcher will run soon, on a background thread. */
  public void wake() {
    woken = true;
    scheduler.requestPass();
  }

  /** Runs the dispatcher after a delay, or when an earlier request of this kind is due. */
  public void wakeAfter(long delayNanos) {
    long due = scheduler.nanoTime() + delayNanos;
    wakeAt = timed && wakeAt - due < 0 ? wakeAt : due;
    timed = true;
  }

  public int running() {
    return jobs.size();
  }

  /** Returns whether a job may start, if at most {@code most} of this queue's may run at once. */
  public boolean hasRoom(int most) {
    return jobs.size() < most && !paused && (limit == null || limit.admits(this));
  }

  /** Returns whether other queues' jobs are keeping this one from starting any. */
  public boolean isWaiting() {
    return limit != null && limit.isWaiting(this);
  }

  /** Returns whether the last job failed. */
  public boolean isRetrying() {
    return nextPause > FIRST_PAUSE;
  }

  /** Starts a job. However it ends, {@code after} then runs in a pass. */
  public void start(Runnable work, Runnable after) {
    start(new Job(work, after, true));
  }

  /** Starts a part of a running job. Its end does not show that a failure has passed. */
  public void startPart(Runnable work) {
    start(new Job(work, () -> {}, false));
  }

  private void start(Job job) {
    jobs.add(job);
    if (limit != null) {
      limit.started();
    }
    try {
      if (isLong) {
        scheduler.executor.executeLong(job);
      } else {
        scheduler.executor.execute(job);
      }
    } catch (RuntimeException | Error e) {
      job.failure = e;
      job.ended = true;
      finish(job);
    }
  }

  void finishEndedJobs() {
    if (!jobs.isEmpty()) {
      jobs.stream().filter(job -> job.ended).forEach(this::finish);
    }
  }

  private void finish(Job job) {
    group.markWoken();
    scheduler.markStoreWoken();
    Throwable failure = job.failure;
    if (failure == null
        || group.isClosed()
        || (scheduler.isClosing() && failure instanceof CancellationException)) {
      if (job.isWhole) {
        clearFailure();
      }
    } else {
      fail(failure);
    }
    job.after.run();
    jobs.remove(job);
    if (limit != null) {
      limit.ended();
    }
  }

  void dispatch(long now) {
    boolean skip = skipPause;
    if (skip) {
      skipPause = false;
    }
    if (paused && (skip || now - resumeAt >= 0)) {
      paused = false;
      woken = true;
    }
    if (timed && now - wakeAt >= 0) {
      timed = false;
      woken = true;
    }
    if (woken && !group.isClosed() && !scheduler.errors.fatalError.isSet()) {
      woken = false;
      try {
        dispatcher.run();
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }
    if (timed) {
      scheduler.passAt(wakeAt);
    }
    if (paused) {
      scheduler.passAt(resumeAt);
    } else if (isRetrying() && jobs.isEmpty() && !isWaiting()) {
      clearFailure(); // The dispatcher was free to retry, and found nothing to do.
    }
  }

  private void fail(Throwable failure) {
    paused = true;
    resumeAt = scheduler.nanoTime() + nextPause;
    nextPause = Math.min(2 * nextPause, LONGEST_PAUSE);
    group.countFailure();
    scheduler.errors.report(this, group.scope, activity, failure);
  }

  /** While the queue is paused, the job that failed has yet to be retried. */
  private void clearFailure() {
    if (!paused && isRetrying()) {
      nextPause = FIRST_PAUSE;
      scheduler.errors.clear(this);
    }
  }

  /** A job records its end with plain writes, which work even when the heap is full. */
  private final class Job implements Runnable {
    final Runnable work;
    final Runnable after;
    final boolean isWhole;
    @Nullable Throwable failure;
    volatile boolean ended;

    Job(Runnable work, Runnable after, boolean isWhole) {
      this.work = work;
      this.after = after;
      this.isWhole = isWhole;
    }

    @Override
    public void run() {
      try {
        work.run();
      } catch (Throwable e) {
        failure = e;
      }
      ended = true;
      scheduler.runPass();
    }
  }
}
