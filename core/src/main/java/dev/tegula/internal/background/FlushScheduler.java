package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.metrics.Events;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.wal.Wal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns sealed memtables into runs, and then discards their log. Several may be written at once,
 * but they are committed one at a time and oldest first, so old data never lands above new.
 *
 * <p>{@link JobScheduler}'s lock guards the queue. An item belongs to its job while it is busy.
 */
public final class FlushScheduler implements AutoCloseable {
  private static final class Item {
    final ImmutableMemtable sealed;
    boolean busy;
    @Nullable PendingEdit built;
    boolean committed;

    Item(ImmutableMemtable sealed) {
      this.sealed = sealed;
    }
  }

  private final Workshop shop;
  private final JobScheduler background;
  private final Wal log;
  private final CompactionScheduler compactor;
  private final int threads;
  private final Deque<Item> queue = new ArrayDeque<>();

  public FlushScheduler(Workshop shop, Wal log, CompactionScheduler compactor, int threads) {
    this.shop = shop;
    this.background = shop.background();
    this.log = log;
    this.compactor = compactor;
    this.threads = threads;
    background.addDispatcher(this::dispatch);
  }

  public void add(ImmutableMemtable sealed) {
    background.change(
        () -> {
          queue.add(new Item(sealed));
          shop.space().addUnflushed(sealed.weight());
        });
  }

  public int queued() {
    return background.read(queue::size);
  }

  /** Returns whether every memtable with writes up to a sequence number has left the queue. */
  public boolean hasFlushed(long sequence) {
    return background.read(
        () -> queue.isEmpty() || queue.getFirst().sealed.flushPoint().sequence() > sequence);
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
    JobQueue lane = background.flushes;
    for (Item item : List.copyOf(queue)) {
      boolean oldest = item == queue.peekFirst();
      boolean due = oldest || (item.built == null && lane.failure() == null);
      if (due && !item.busy && lane.hasRoom(threads)) {
        Runnable work = () -> flush(item, oldest);
        Runnable after = () -> finish(item);
        item.busy = true;
        background.start(lane, work, after);
      }
    }
  }

  private void finish(Item item) {
    item.busy = false;
    if (item.committed) {
      queue.remove(item);
      shop.space().addUnflushed(-item.sealed.weight());
    }
  }

  private void flush(Item item, boolean oldest) {
    if (item.built == null) {
      Events.flush(
          background.location(),
          () -> {
            PendingEdit written = new FlushJob(shop, log, item.sealed).build();
            item.built = written;
            return written.bytes();
          });
    }
    PendingEdit built = requireNonNull(item.built);
    item.built = oldest ? null : built;
    if (oldest) {
      try (built) {
        place(built);
        shop.versions().commit(built);
        item.committed = true;
      }
      item.sealed.onFlushed().run();
      FlushPoint flushPoint = item.sealed.flushPoint();
      shop.counters().flushes.increment();
      log.discard(flushPoint.firstSegment(), flushPoint.sequence());
      Diagnostics.debug("Flushed the writes up to number " + flushPoint.sequence() + ".");
    }
  }

  /** Older memtables are in the tree by now, and compactions only take older versions deeper. */
  private void place(PendingEdit built) {
    built.tables.replaceAll(
        product -> product.in(compactor.levelFor(product.table().run().span())));
  }

  /** Deletes what was written but never committed. No job may be running. */
  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    queue.stream()
        .flatMap(item -> Stream.ofNullable(item.built))
        .forEach(built -> steps.add(built::close));
    Cleanup.runAll(steps);
  }
}
