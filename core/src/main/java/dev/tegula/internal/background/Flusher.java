package dev.tegula.internal.background;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.log.Log;
import dev.tegula.internal.manifest.Progress;
import dev.tegula.internal.metrics.Events;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.threads.Diagnostics;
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
 * <p>{@link Background}'s lock guards the queue. An item belongs to its job while it is busy.
 */
public final class Flusher implements AutoCloseable {
  private static final class Item {
    final Sealed sealed;
    boolean busy;
    @Nullable Change built;
    boolean committed;

    Item(Sealed sealed) {
      this.sealed = sealed;
    }
  }

  private final Workshop shop;
  private final Background background;
  private final Log log;
  private final Compactor compactor;
  private final int threads;
  private final Deque<Item> queue = new ArrayDeque<>();

  public Flusher(Workshop shop, Log log, Compactor compactor, int threads) {
    this.shop = shop;
    this.background = shop.background();
    this.log = log;
    this.compactor = compactor;
    this.threads = threads;
    background.addDispatcher(this::dispatch);
  }

  public void add(Sealed sealed) {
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
        () -> queue.isEmpty() || queue.getFirst().sealed.progress().sequence() > sequence);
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
            Change written = new Flush(shop, log, item.sealed).build();
            item.built = written;
            return written.bytes();
          });
    }
    Change built = requireNonNull(item.built);
    item.built = oldest ? null : built;
    if (oldest) {
      try (built) {
        place(built);
        shop.catalog().commit(built);
        item.committed = true;
      }
      item.sealed.onFlushed().run();
      Progress progress = item.sealed.progress();
      shop.counters().flushes.increment();
      log.discard(progress.firstLog(), progress.sequence());
      Diagnostics.debug("Flushed the writes up to number " + progress.sequence() + ".");
    }
  }

  /** Older memtables are in the tree by now, and compactions only take older versions deeper. */
  private void place(Change built) {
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
