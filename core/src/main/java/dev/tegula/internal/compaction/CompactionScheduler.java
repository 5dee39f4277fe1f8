package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.schedule.ClosingBudget;
import dev.tegula.internal.schedule.JobGroup;
import dev.tegula.internal.schedule.JobLimit;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.Rethrown;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * Starts the compactions that a {@link CompactionPicker} chooses, several at once, and publishes
 * whether writers should stall. Thread-safe.
 */
public final class CompactionScheduler {
  private static final long POLL = Duration.ofSeconds(1).toNanos();

  public final ReadSampler readSampler;
  private final JobGroup group;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final CompactionPicker picker;
  private final CompactionRunner runner;
  private final ClosingBudget closing;
  private final int threads;
  private volatile boolean stalls;
  private volatile double debt;
  private volatile long backlog;

  public CompactionScheduler(
      JobGroup group,
      JobLimit limit,
      ClosingBudget closing,
      SpaceManager space,
      CompactionPicker picker,
      CompactionRunner runner,
      Settings settings) {
    this.group = group;
    this.space = space;
    this.picker = picker;
    this.runner = runner;
    this.closing = closing;
    this.threads = settings.get(Shape.COMPACTION_THREADS);
    this.jobs = group.newQueue("compaction", true, limit, this::dispatch);
    this.readSampler =
        new ReadSampler(picker.watchesReads(), picker.separation.thresholds(), jobs::wake);
  }

  /** Returns whether the strategy, when last asked, wanted writers to wait. */
  public boolean stalls() {
    return stalls;
  }

  /** Returns the strategy's debt, when it was last asked. */
  public double debt() {
    return debt;
  }

  public void start(Purge purge) {
    picker.add(purge);
    jobs.wake();
  }

  /** Returns about how many bytes compaction has yet to take in. */
  public long backlog() {
    return backlog;
  }

  /** Runs a purge, and waits for it to end. Returns false if the job group is closed first. */
  public boolean purge(Purge purge) {
    start(purge);
    try {
      if (!group.await(purge::hasEnded)) {
        return false;
      }
    } finally {
      purge.ended = true;
    }
    StoreFullException failure = purge.failure;
    if (failure != null) {
      throw Rethrown.from(failure);
    }
    return true;
  }

  /** Sets the runs to rewrite in place, which wait for other work unless they are urgent. */
  void mark(List<MarkedForCompaction.Mark> marks, boolean urgent) {
    picker.mark(marks, urgent);
    jobs.wake();
  }

  private void dispatch() {
    try {
      if (picker.refresh(readSampler, jobs.running() > 0)) {
        jobs.wakeAfter(POLL);
      }
      boolean started = true;
      while (started && jobs.hasRoom(threads)) {
        started = tryHelp() || picker.pick().map(this::tryStart).orElse(false);
      }
      stalls = picker.stalls(jobs.isWaiting());
      debt = picker.debt(jobs.isWaiting());
      backlog = picker.backlog(jobs.isWaiting());
    } catch (RuntimeException | Error e) {
      throw new StoreException("Planning a compaction with " + picker + " failed: " + e, e);
    }
  }

  /**
   * Starts a waiting subcompaction, if there is one. That comes before any new plan, since
   * finishing a merge frees its inputs and its space.
   */
  private boolean tryHelp() {
    Optional<Runnable> part = runner.subcompactions().poll();
    part.ifPresent(jobs::startPart);
    return part.isPresent();
  }

  private boolean tryStart(Compaction compaction) {
    long size = compaction.outputSize();
    boolean started =
        closing.tryStart(group, size)
            && space.tryStart(
                jobs, size, used -> run(compaction, used), () -> picker.release(compaction));
    if (!started) {
      picker.release(compaction);
    }
    return started;
  }

  /**
   * Runs one compaction. Running out of space must not fail writers, since their deletes may free
   * the space that it needs.
   */
  private void run(Compaction compaction, LongConsumer used) {
    try {
      if (compaction.plan() instanceof Plan.Sample) {
        runner.sample(compaction.checked(), picker);
      } else {
        runner.run(
            compaction,
            used.andThen(bytes -> group.giveWayToFlush()),
            closing.cancellation(group, compaction.outputSize()));
      }
    } catch (StoreFullException e) {
      Diagnostics.log(WARNING, "A compaction is put off until there is more space.", e);
      picker.outOfSpace(compaction, e);
    }
  }
}
