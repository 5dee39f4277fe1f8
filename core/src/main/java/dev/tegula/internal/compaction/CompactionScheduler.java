package dev.tegula.internal.compaction;

import dev.tegula.StoreException;
import dev.tegula.internal.read.ReadSampler;
import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Starts the compactions that a {@link CompactionPicker} chooses, several at once, and publishes
 * whether writers should stall. Thread-safe.
 */
public final class CompactionScheduler {
  private static final long SNAPSHOT_POLL = Duration.ofSeconds(1).toNanos();

  public final ReadSampler readSampler;
  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final CompactionPicker picker;
  private final CompactionRunner runner;
  private final int threads;
  private volatile boolean stalls;

  public CompactionScheduler(
      JobScheduler scheduler,
      SpaceManager space,
      CompactionPicker picker,
      CompactionRunner runner,
      int threads) {
    this.scheduler = scheduler;
    this.space = space;
    this.picker = picker;
    this.runner = runner;
    this.threads = threads;
    this.jobs = scheduler.newQueue("compaction", true, this::dispatch);
    this.readSampler = new ReadSampler(jobs::wake);
  }

  /** Returns whether the strategy, when last asked, wanted writers to wait. */
  public boolean stalls() {
    return stalls;
  }

  public void start(Purge purge) {
    picker.add(purge);
    jobs.wake();
  }

  /** Purges all keys, and waits for that to end. */
  public void purge(long sequence) {
    Purge purge = new Purge(sequence, null, () -> false);
    start(purge);
    try {
      scheduler.await(purge::hasEnded);
    } finally {
      purge.ended = true;
    }
  }

  /** Sets the runs to rewrite in place, which wait for other work unless they are urgent. */
  void mark(List<Run> runs, boolean urgent) {
    picker.mark(runs, urgent);
    jobs.wake();
  }

  private void dispatch() {
    try {
      if (picker.refresh(readSampler, jobs.running() > 0)) {
        jobs.wakeAfter(SNAPSHOT_POLL);
      }
      boolean started = true;
      while (started && jobs.hasRoom(threads) && !scheduler.isClosing()) {
        started = picker.pick().map(this::tryStart).orElse(false);
      }
      stalls = picker.stalls();
    } catch (RuntimeException | Error e) {
      throw new StoreException("Planning with " + picker + " failed: " + e, e);
    }
  }

  private boolean tryStart(CompactionPicker.Choice choice) {
    Consumer<LongConsumer> work =
        choice.checked().plan() instanceof Plan.Sample
            ? unused -> runner.sample(choice.checked(), picker)
            : used -> runner.run(choice, used);
    boolean started =
        space.tryStart(
            jobs, CompactionRunner.outputSize(choice), work, () -> picker.release(choice));
    if (!started) {
      picker.release(choice);
    }
    return started;
  }
}
