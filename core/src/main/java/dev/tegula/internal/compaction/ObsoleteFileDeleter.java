package dev.tegula.internal.compaction;

import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Cleanup;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Frees the memtables and files that readers have let go of, so that no reader waits for an unmap
 * or a deletion. Thread-safe.
 */
public final class ObsoleteFileDeleter {
  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final ReadStates readStates;
  private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();

  /** Calls of {@link #await} are numbered, and served in order. */
  private final AtomicLong requested = new AtomicLong();

  private volatile long served;

  public ObsoleteFileDeleter(JobScheduler scheduler, SpaceManager space, ReadStates readStates) {
    this.scheduler = scheduler;
    this.space = space;
    this.readStates = readStates;
    this.jobs = scheduler.newQueue("clean-up", false, this::dispatch);
  }

  public void wake() {
    jobs.wake();
  }

  private void dispatch() {
    if (jobs.hasRoom(1)) {
      long request = requested.get();
      due.addAll(readStates.takeGarbage());
      if (due.isEmpty()) {
        served = request;
      } else {
        // The empty reservation makes a compaction that lacks space wait for these deletions.
        space.tryStart(jobs, 0, unused -> freeDue(), () -> served = request);
      }
    }
  }

  /** Returns once everything that could be freed at the call has been. */
  public void await() {
    long request = requested.incrementAndGet();
    wake();
    scheduler.await(() -> served >= request);
  }

  /** Each action is tried once. The next open deletes any file that is left over. */
  public void freeDue() {
    List<Runnable> actions = List.copyOf(due);
    due.clear();
    Cleanup.runAll(actions);
  }
}
