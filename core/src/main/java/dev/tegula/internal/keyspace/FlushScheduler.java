package dev.tegula.internal.keyspace;

import dev.tegula.internal.schedule.JobQueue;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.VersionSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queue of sealed generations. Several may be written at once, but they are committed one at a
 * time and oldest first, so old data never lands above new.
 *
 * <p>Any thread may add to the queue or measure it. An item's fields belong to its job while it is
 * busy, and otherwise to the scheduler's pass.
 */
public final class FlushScheduler implements AutoCloseable {

  private static final class Item {
    final SealedGeneration sealed;
    boolean busy;
    @Nullable FlushJob written;
    boolean committed;

    Item(SealedGeneration sealed) {
      this.sealed = sealed;
    }
  }

  private final JobScheduler scheduler;
  private final JobQueue jobs;
  private final SpaceManager space;
  private final VersionSet versions;
  private final MemtableFlusher flusher;
  private final int threads;
  private final Queue<Item> queue = new ConcurrentLinkedQueue<>();

  public FlushScheduler(
      JobScheduler scheduler,
      SpaceManager space,
      VersionSet versions,
      MemtableFlusher flusher,
      int threads) {
    this.scheduler = scheduler;
    this.space = space;
    this.versions = versions;
    this.flusher = flusher;
    this.threads = threads;
    this.jobs = scheduler.last.newQueue("flush", false, null, this::dispatch);
  }

  public void add(SealedGeneration sealed) {
    space.addUnflushed(sealed.weight());
    queue.add(new Item(sealed));
    jobs.wake();
  }

  public int queued() {
    return queue.size();
  }

  /** Returns whether every memtable with writes up to a sequence number has left the queue. */
  public boolean hasFlushed(long sequence) {
    Item oldest = queue.peek();
    return oldest == null || oldest.sealed.flushPoint().sequence() > sequence;
  }

  /**
   * Returns whether a running flush holds one of a keyspace's memtables. Flushes that start after
   * the keyspace is dropped skip it. Call this only from a scheduler pass.
   */
  public boolean isFlushing(LsmTree tree) {
    return queue.stream()
        .anyMatch(
            item ->
                item.busy
                    && item.sealed.memtables().stream().anyMatch(member -> member.tree() == tree));
  }

  /** Waits until at most {@code length} are queued, and returns false if flushing fails first. */
  public boolean tryDrainTo(int length) {
    scheduler.awaitWhileBusy(jobs, () -> queued() <= length);
    return queued() <= length;
  }

  /**
   * A committed memtable leaves the queue here, after compaction's dispatcher has seen its table. A
   * writer that finds room in the queue therefore also finds any stall that the table causes.
   */
  private void dispatch() {
    for (Item item = queue.peek();
        item != null && !item.busy && item.committed;
        item = queue.peek()) {
      space.addUnflushed(-item.sealed.weight());
      queue.remove();
    }
    for (Item item : queue) {
      boolean oldest = item == queue.peek();
      if (!item.busy
          && (oldest || (item.written == null && !jobs.isRetrying()))
          && jobs.hasRoom(Math.max(1, threads))) {
        start(item, oldest);
      }
    }
  }

  private void start(Item item, boolean oldest) {
    try {
      item.busy = true;
      jobs.start(() -> run(() -> flush(item, oldest)), () -> item.busy = false);
    } catch (OutOfMemoryError notStarted) {
      item.busy = false;
      throw notStarted;
    }
  }

  private void run(Runnable flush) {
    if (threads > 0) {
      flush.run();
    } else {
      scheduler.flushPause.during(flush);
    }
  }

  private void flush(Item item, boolean oldest) {
    space.makeRoom(0);
    FlushJob job = item.written == null ? new FlushJob(item.sealed, flusher) : item.written;
    item.written = oldest ? null : job;
    if (oldest) {
      try (job) {
        job.commit(versions);
        item.committed = true;
      }
      flusher.release(item.sealed);
    }
  }

  /** Deletes what was written but never committed. No job may be running. */
  @Override
  public void close() {
    Cleanup.runAll(
        queue.stream()
            .flatMap(item -> Stream.ofNullable(item.written))
            .<Runnable>map(job -> job::close)
            .toList());
  }
}
