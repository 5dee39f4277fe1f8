package dev.tegula.internal.background;

import org.jspecify.annotations.Nullable;

/**
 * One piece of background work. Its thread records the end with plain writes, which work even when
 * the heap is full, and whoever next holds {@link JobScheduler}'s lock does the rest.
 */
final class Job implements Runnable {
  final JobQueue lane;
  final Runnable after;

  private final Runnable work;
  private final Runnable wake;
  private @Nullable Throwable failure;
  private volatile boolean ended;

  Job(JobQueue lane, Runnable work, Runnable after, Runnable wake) {
    this.lane = lane;
    this.work = work;
    this.after = after;
    this.wake = wake;
  }

  @Override
  public void run() {
    try {
      work.run();
    } catch (Throwable e) {
      failure = e;
    }
    ended = true;
    wake.run();
  }

  /** Ends a job that could not be given a thread. */
  void abort(Throwable cause) {
    failure = cause;
    ended = true;
  }

  boolean hasEnded() {
    return ended;
  }

  @Nullable Throwable failure() {
    return failure;
  }
}
