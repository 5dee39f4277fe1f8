package dev.tegula.internal.commit;

import dev.tegula.Stats.Stall;
import dev.tegula.StoreException;
import dev.tegula.internal.background.Background;
import dev.tegula.internal.background.Collector;
import dev.tegula.internal.background.Compactor;
import dev.tegula.internal.background.Flusher;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.threads.Fuse;
import dev.tegula.internal.view.Views;
import java.util.function.BooleanSupplier;

/**
 * The active memtable, and the rules for replacing it, which are the store's back-pressure.
 *
 * <p>It belongs to whoever holds the {@link Committer}'s lock, and before that to recovery. A
 * memtable is sealed only when all its writes are visible, and its log segment ends with it.
 */
public final class Intake {
  private final Views views;
  private final Log log;
  private final Sequencer sequencer;
  private final Fuse fuse;
  private final Background background;
  private final Flusher flusher;
  private final Compactor compactor;
  private final Collector collector;
  private final Limits limits;
  private final StallClock stalls;
  private Memtable active;

  /** The number of the last write. */
  private long sequence;

  /** How far the store will have got when all sealed memtables are flushed. */
  private Progress sealed;

  /** The size at which a memtable is full, and how many there may be, the active one included. */
  public record Limits(long size, int count) {}

  public Intake(
      Views views,
      Log log,
      Sequencer sequencer,
      Jobs jobs,
      Limits limits,
      StallClock stalls,
      Progress flushed) {
    this.views = views;
    this.log = log;
    this.sequencer = sequencer;
    this.fuse = jobs.fuse();
    this.background = jobs.background();
    this.flusher = jobs.flusher();
    this.compactor = jobs.compactor();
    this.collector = jobs.collector();
    this.limits = limits;
    this.stalls = stalls;
    this.sequence = flushed.sequence();
    this.sealed = flushed;
    this.active = new Memtable(limits.size());
    views.add(active);
    sequencer.reset(sequence);
  }

  long sequence() {
    return sequence;
  }

  /** Counts writes that have been logged. */
  void advance(int count) {
    sequence += count;
  }

  Memtable active() {
    return active;
  }

  /** Stages the next batch in the active memtable, waiting if need be for room and for a log. */
  int stage(Batch batch) {
    background.check();
    restoreLog();
    if (active.isFull()) {
      rotate();
    }
    try {
      return active.stage(batch, sequence + 1);
    } catch (StoreException outOfMemory) {
      drain(Stall.MEMTABLES);
      collector.await();
      return active.stage(batch, sequence + 1);
    }
  }

  /** Waits for the flushes that a fenced log needs. */
  void restoreLog() {
    background.checkAlive();
    if (log.isFenced()) {
      drain(Stall.LOG);
    }
  }

  private void drain(Stall reason) {
    seal();
    stalls.during(reason, () -> background.await(() -> flusher.queued() == 0));
  }

  /** Seals the active memtable, once there is room for it. */
  void rotate() {
    background.check();
    restoreLog();
    if (!active.isEmpty()) {
      stallWhile(Stall.COMPACTION, compactor::stalls);
      stallWhile(Stall.MEMTABLES, () -> flusher.queued() >= limits.count() - 1);
    }
    seal();
  }

  private void stallWhile(Stall reason, BooleanSupplier blocked) {
    if (blocked.getAsBoolean()) {
      stalls.during(reason, () -> background.await(() -> !blocked.getAsBoolean()));
    }
  }

  /** Queues the active memtable for flushing, unless neither it nor the log has anything. */
  public void seal() {
    sequencer.await(sequence);
    seal(log.roll());
  }

  private void seal(long firstLog) {
    Progress progress = new Progress(sequence, firstLog);
    if (!active.isEmpty() || !progress.equals(sealed)) {
      Memtable full = active;
      Memtable fresh = new Memtable(limits.size());
      try {
        views.add(fresh);
        active = fresh;
        sealed = progress;
        flusher.add(full, progress);
      } catch (RuntimeException | Error e) {
        fuse.blow(e); // A later flush would discard the log of a memtable that was never queued.
        throw e;
      }
    }
  }

  /**
   * Applies a batch from the log. Should the memtables run out, as when they have been made
   * smaller, some are flushed first. If that fails recovery goes on, since the store must open for
   * reading.
   */
  public void replay(long first, Batch batch, long segment) {
    if (active.isFull()) {
      seal(segment);
      if (flusher.queued() > limits.count()) {
        flusher.tryDrainTo(limits.count() - 1);
      }
    }
    active.link(active.stage(batch, first));
    sequence = first + batch.count() - 1;
    sequencer.reset(sequence);
  }
}
