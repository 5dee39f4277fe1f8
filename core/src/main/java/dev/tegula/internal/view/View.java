package dev.tegula.internal.view;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.tree.Layers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Everything that a read needs: the memtables, newest first, and the tables.
 *
 * <p>Its memory may be touched only between {@link Views#pin} and {@link Views#unpin}. Pins are
 * counted in stripes a cache line apart, so readers on different cores do not write the same line.
 */
public final class View {
  private static final int STRIPES =
      Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors());
  private static final int STRIDE = 32;

  final List<Memtable> memtables;
  final Layers layers;

  private final AtomicIntegerArray pins = new AtomicIntegerArray((STRIPES + 1) * STRIDE);

  View(List<Memtable> memtables, Layers layers) {
    this.memtables = List.copyOf(memtables);
    this.layers = layers;
  }

  /** Returns the calling thread's stripe. A pin must be dropped in the stripe that took it. */
  static int stripe() {
    return (1 + (int) (Thread.currentThread().getId() & (STRIPES - 1))) * STRIDE;
  }

  void addPins(int stripe, int count) {
    pins.getAndAdd(stripe, count);
  }

  boolean isPinned() {
    for (int stripe = STRIDE; stripe < pins.length(); stripe += STRIDE) {
      if (pins.get(stripe) != 0) {
        return true;
      }
    }
    return false;
  }

  void get(Lookup lookup) {
    for (int i = 0; i < memtables.size() && !lookup.isFound(); i++) {
      memtables.get(i).get(lookup);
    }
    layers.get(lookup);
  }

  /** Returns a cursor that includes the newest version of each key as of a sequence number. */
  EntryCursor cursor(long sequence, Direction direction) {
    List<EntryCursor> sources = new ArrayList<>();
    for (Memtable memtable : memtables) {
      if (!memtable.isEmpty()) {
        sources.add(memtable.versionsAt(sequence, direction));
      }
    }
    layers.addCursors(direction, sources);
    return MergingCursor.of(sources, direction);
  }
}
