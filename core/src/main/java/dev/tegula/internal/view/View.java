package dev.tegula.internal.view;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.entry.RangeDeletes;
import dev.tegula.internal.entry.ValueSource;
import dev.tegula.internal.memtable.Memtable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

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

  /** Finds the newest version that a lookup may see, which may have expired. */
  void find(Lookup lookup) {
    for (int i = 0; i < memtables.length && !lookup.isFound(); i++) {
      memtables[i].get(lookup);
    }
    stored.layers().get(lookup);
    for (Memtable memtable : memtables) {
      lookup.apply(memtable.ranges());
    }
    lookup.apply(stored.contents().ranges());
  }

  byte @Nullable [] valueOf(Lookup lookup) {
    Entry found = lookup.found;
    return found.kind.isInline()
        ? found.copyValue()
        : found.kind.isAddress() ? read(lookup.userKey, found.address()) : null;
  }

  /** Returns a value that is kept out of the tree. */
  public byte[] read(byte[] key, Address address) {
    return sourceOf(address).read(key, address);
  }

  public List<Memtable> memtables() {
    return List.of(memtables);
  }

  boolean hasRanges() {
    for (Memtable memtable : memtables) {
      if (!memtable.ranges().isEmpty()) {
        return true;
      }
    }
    return !stored.contents().ranges().isEmpty();
  }

  /** Returns whether a range delete hides an entry from a reader. */
  boolean hides(Entry entry, long visible) {
    for (Memtable memtable : memtables) {
      if (memtable
              .ranges()
              .hiding(entry.key, order.prefix(), entry.keyLength, entry.sequence, visible)
          != null) {
        return true;
      }
    }
    return stored
            .contents()
            .ranges()
            .hiding(entry.key, order.prefix(), entry.keyLength, entry.sequence, visible)
        != null;
  }

  /** Returns the range deletes of the memtables and of storage together. */
  public RangeDeletes allRanges() {
    return stored
        .contents()
        .ranges()
        .with(
            Arrays.stream(memtables)
                .flatMap(memtable -> memtable.ranges().list().stream())
                .toList());
  }

  ValueSource sourceOf(Address address) {
    long sequence = address.number();
    if (sequence > stored.flushed() && sequence < Address.FIRST_TICKET) {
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
