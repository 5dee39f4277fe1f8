package dev.tegula.internal.view;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.entry.ValueSource;
import dev.tegula.internal.memtable.Memtable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Everything that a read needs: the memtables, newest first, and what is on storage.
 *
 * <p>Its memory may be touched only between {@link Views#pin} and {@link Views#unpin}. Pins are
 * counted in stripes a cache line apart, so readers on different cores do not write the same line.
 */
public final class View {
  private static final int STRIPES =
      Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors());
  private static final int STRIDE = 32;

  public final KeyOrder order;
  final List<Unflushed> unflushed;

  private final Memtable[] memtables;
  private final Stored stored;
  private final AtomicIntegerArray pins = new AtomicIntegerArray((STRIPES + 1) * STRIDE);

  View(KeyOrder order, List<Unflushed> unflushed, Stored stored) {
    this.order = order;
    this.unflushed = List.copyOf(unflushed);
    this.memtables = unflushed.stream().map(Unflushed::memtable).toArray(Memtable[]::new);
    this.stored = stored;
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

  public Stored stored() {
    return stored;
  }

  void get(Lookup lookup) {
    for (int i = 0; i < memtables.length && !lookup.isFound(); i++) {
      memtables[i].get(lookup);
    }
    stored.layers().get(lookup);
    Address address = lookup.address;
    if (address != null) {
      lookup.value = sourceOf(lookup.sequence).read(lookup.sequence, lookup.userKey, address);
    }
  }

  /** Returns the file that has the separated value of a write. */
  ValueSource sourceOf(long sequence) {
    if (sequence > stored.flushed()) {
      for (Unflushed each : unflushed) {
        if (each.firstSequence() <= sequence) {
          return each.values();
        }
      }
    }
    return stored.values().files().get(stored.values().indexOf(sequence));
  }

  /** Returns a cursor over all that is on storage, and each memtable's keys as of a write. */
  public EntryCursor cursor(long sequence, Direction direction) {
    List<EntryCursor> sources = new ArrayList<>();
    for (Memtable memtable : memtables) {
      if (!memtable.isEmpty()) {
        sources.add(memtable.versionsAt(sequence, direction));
      }
    }
    stored.layers().addCursors(direction, sources);
    return MergingCursor.of(sources, direction);
  }
}
