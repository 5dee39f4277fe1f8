package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.view.Snapshots;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Turns sealed memtables into runs of level 0, one at a time and oldest first, and then discards
 * their log. The queue is guarded by {@link Background}'s lock.
 */
public final class Flusher {
  private static final List<Plan.Output> LEVEL_0 =
      List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE));

  private record Sealed(Memtable memtable, Progress progress, AtomicBoolean committed) {}

  private final Background background;
  private final Catalog catalog;
  private final Snapshots snapshots;
  private final Log log;
  private final Counters counters;
  private final Deque<Sealed> queue = new ArrayDeque<>();

  public Flusher(
      Background background, Catalog catalog, Snapshots snapshots, Log log, Counters counters) {
    this.background = background;
    this.catalog = catalog;
    this.snapshots = snapshots;
    this.log = log;
    this.counters = counters;
    background.addDispatcher(this::dispatch);
  }

  /** Queues a memtable that no one writes any more, with the progress that its flush will make. */
  public void add(Memtable memtable, Progress progress) {
    background.change(() -> queue.add(new Sealed(memtable, progress, new AtomicBoolean())));
  }

  public int queued() {
    return background.read(queue::size);
  }

  /** Returns whether every memtable with writes up to a sequence number has left the queue. */
  public boolean hasFlushed(long sequence) {
    return background.read(
        () -> queue.isEmpty() || queue.getFirst().progress.sequence() > sequence);
  }

  /**
   * Waits until at most so many memtables are queued, and returns false if flushing fails first.
   */
  public boolean tryDrainTo(int length) {
    background.begin();
    background.awaitQuietly(() -> queue.size() <= length || background.flushes.running == 0);
    return queued() <= length;
  }

  private void dispatch() {
    Lane lane = background.flushes;
    if (!queue.isEmpty() && lane.hasRoom(1)) {
      Sealed sealed = queue.getFirst();
      background.start(
          lane, () -> flush(sealed), () -> queue.removeIf(each -> each.committed.get()));
    }
  }

  private void flush(Sealed sealed) {
    try (Rewrite output = catalog.rewrite(counters.writesOf(Stats.Cause.FLUSH), () -> false)) {
      // Any tombstone may hide something in the tree, so all are kept.
      output.write(
          sealed.memtable.allVersions(),
          new Sieve(snapshots.sequences(), tombstone -> true),
          LEVEL_0);
      catalog.commitFlush(output, sealed.memtable, sealed.progress);
      sealed.committed.set(true);
    }
    counters.flushes.increment();
    log.discard(sealed.progress.firstLog(), sealed.progress.sequence());
    Diagnostics.debug("Flushed the writes up to number " + sealed.progress.sequence() + ".");
  }
}
