package dev.tegula.internal.compaction;

import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Cleanup;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Frees the memtables and files that readers have let go of, so that no reader waits for an unmap
 * or a deletion. Thread-safe.
 */
public final class ObsoleteFileDeleter {
  /**
   * The read states of a keyspace.
   *
   * @param inUse whether jobs, which read without a pin, may still be using the files of a dropped
   *     keyspace
   */
  public record Source(ReadStates readStates, BooleanSupplier inUse) {}

  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;

  /** The sources that may have garbage. It is its own monitor. */
  private final Set<Source> sources = new LinkedHashSet<>();

  private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();

  /** Calls of {@link #await} are numbered, and served in order. */
  private final AtomicLong requested = new AtomicLong();

  private volatile long served;

  public ObsoleteFileDeleter(JobScheduler scheduler, SpaceManager space) {
    this.scheduler = scheduler;
    this.space = space;
    // It runs first, since it makes room for the other jobs.
    this.jobs = scheduler.first.newQueue("clean-up", false, null, this::dispatch);
  }

  /** Posts the event that a source may have garbage to free. */
  public void wake(Source source) {
    add(source);
    jobs.wake();
  }

  private void add(Source source) {
    synchronized (sources) {
      sources.add(source);
    }
  }

  private List<Source> takeSources() {
    synchronized (sources) {
      List<Source> taken = List.copyOf(sources);
      sources.clear();
      return taken;
    }
  }

  private void dispatch() {
    if (!jobs.hasRoom(1)) {
      return;
    }
    long request = requested.get();
    collect();
    if (due.isEmpty()) {
      served = request;
    } else {
      // The empty reservation makes a compaction that lacks space wait for these deletions.
      space.tryStart(jobs, 0, unused -> freeDue(), () -> served = request);
    }
  }

  private void collect() {
    for (Source source : takeSources()) {
      due.addAll(source.readStates.takeGarbage(source.inUse));
      if (source.readStates.hasGarbage()) {
        add(source);
      }
    }
  }

  /**
   * Frees unused memtables and files on the calling thread, for a store that runs no jobs. One
   * thread at a time.
   */
  public void freeNow() {
    collect();
    freeDue();
  }

  /** Waits until everything that was unused at the time of the call has been freed. */
  public void await() {
    long request = requested.incrementAndGet();
    jobs.wake();
    scheduler.await(() -> served >= request);
  }

  /** Each action is tried once. The next open deletes any file that is left over. */
  private void freeDue() {
    List<Runnable> actions = List.copyOf(due);
    due.clear();
    Cleanup.runAll(actions);
  }

  /**
   * Waits for the last readers, and frees the rest. Every source must be shut, and no job running.
   */
  public void drain() {
    List<Runnable> steps = new ArrayList<>();
    takeSources().forEach(source -> steps.add(source.readStates::drain));
    steps.add(this::freeDue);
    Cleanup.runAll(steps);
  }
}
