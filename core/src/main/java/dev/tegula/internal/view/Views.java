package dev.tegula.internal.view;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.threads.Cleanup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the current {@link View}, and decides when what has left it can be freed.
 *
 * <p>Readers take no lock. The monitor guards replacing the view and the two lists.
 *
 * <ol>
 *   <li>A reader counts its pin and then checks that the view is still current. So once a view has
 *       been replaced and is seen to have no pins, no one will read through it again.
 *   <li>A memtable or file is freed only when every replaced view that has it is in that state. A
 *       late read of freed memory would kill the JVM.
 * </ol>
 */
public final class Views {
  private static final Duration POLL = Duration.ofMillis(1);

  /** Something that has left the current view: how to tell who has it, and how to free it. */
  public record Garbage(Predicate<View> isIn, Runnable free) {}

  public final KeyOrder order;

  private final View closed;
  private final Runnable onGarbage;
  private final Set<Memtable> unfreed = ConcurrentHashMap.newKeySet();
  private final List<View> replaced = new ArrayList<>();
  private final List<Garbage> garbage = new ArrayList<>();
  private volatile View current;

  /** Whether any range has been scanned, after which memtables are worth keeping sorted. */
  public volatile boolean scanned;

  /** {@code onGarbage} is called, with no lock held, when a reader may have left some. */
  public Views(KeyOrder order, Runnable onGarbage) {
    this.order = order;
    this.closed = new View(order, List.of(), Stored.EMPTY);
    this.current = new View(order, List.of(), Stored.EMPTY);
    this.onGarbage = onGarbage;
  }

  View pin(int stripe) {
    while (true) {
      View view = current;
      if (view == closed) {
        throw Closed.store();
      }
      view.addPins(stripe, 1);
      if (view == current) {
        return view;
      }
      unpin(view, stripe);
    }
  }

  void unpin(View view, int stripe) {
    view.addPins(stripe, -1);
    if (view != current && !view.isPinned()) {
      onGarbage.run();
    }
  }

  /** Returns the outcome of work that needs the current view pinned. */
  public <T> T pinning(Function<View, T> work) {
    int stripe = View.stripe();
    View view = pin(stripe);
    try {
      return work.apply(view);
    } finally {
      unpin(view, stripe);
    }
  }

  /** Returns what is on storage now, for its metadata only. */
  public Stored stored() {
    return current.stored();
  }

  /** Takes ownership of a memtable, and puts it before the others. */
  public synchronized void add(Unflushed fresh) {
    List<Unflushed> unflushed = new ArrayList<>(current.unflushed);
    unflushed.add(0, fresh);
    unfreed.add(fresh.memtable());
    replace(new View(order, unflushed, current.stored()));
  }

  /** Shows a commit, in place of a flushed memtable, if any, and of some files. */
  public synchronized void install(
      Stored stored, @Nullable Unflushed flushed, List<Garbage> dropped) {
    List<Unflushed> unflushed = new ArrayList<>(current.unflushed);
    unflushed.remove(flushed);
    replace(
        new View(
            order, unflushed, stored)); // First, since garbage must never be in the current view.
    if (flushed != null) {
      retire(flushed);
    }
    garbage.addAll(dropped);
  }

  private void retire(Unflushed gone) {
    Runnable free =
        () -> {
          unfreed.remove(gone.memtable());
          gone.close();
        };
    garbage.add(new Garbage(view -> view.unflushed.contains(gone), free));
  }

  private void replace(View next) {
    replaced.add(current);
    current = next;
  }

  /** Returns the actions that free what no reader has any longer, for the caller to run. */
  public synchronized List<Runnable> takeGarbage() {
    replaced.removeIf(view -> !view.isPinned());
    List<Runnable> due = new ArrayList<>();
    garbage.removeIf(each -> replaced.stream().noneMatch(each.isIn) && due.add(each.free));
    return due;
  }

  public int memtables() {
    return (int) current.unflushed.stream().filter(each -> !each.memtable().isEmpty()).count();
  }

  public long memtableBytes() {
    return unfreed.stream().mapToLong(Memtable::memory).sum();
  }

  boolean isShut() {
    return current == closed;
  }

  /** Refuses new pins. Nothing may be added or installed afterwards. */
  public synchronized void shut() {
    List<Unflushed> last = current.unflushed;
    replace(closed);
    last.forEach(this::retire);
  }

  /** After {@link #shut}, waits for the last readers and frees all but the current files. */
  public void drain() {
    while (isAnyPinned()) {
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    Cleanup.runAll(takeGarbage());
  }

  private synchronized boolean isAnyPinned() {
    replaced.removeIf(view -> !view.isPinned());
    return !replaced.isEmpty();
  }
}
