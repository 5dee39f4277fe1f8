package dev.tegula.internal.read;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.Operand;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The point of view of one read: a pinned read state, a sequence number, a time, and any pending
 * writes up to {@code pendingVisible}. It is the one place where a key's versions become a value.
 */
record Reader(
    ReadState state,
    long visible,
    long time,
    @Nullable PendingWrites pending,
    long pendingVisible,
    @Nullable ReadSet reads) {
  static Reader of(ReadState state, long visible, long time, @Nullable ReadView view) {
    PendingWrites pending =
        view == null || view.writes() == null || view.writes().isEmpty() ? null : view.writes();
    return new Reader(
        state,
        visible,
        time,
        pending,
        pending == null ? 0 : pending.sequence(),
        view == null ? null : view.reads());
  }

  /** Leaves a lookup with the key's value, or with a tombstone if it has none. */
  Entry resolve(GetContext lookup) {
    if (pending != null) {
      pending.get(lookup, pendingVisible);
    }
    boolean stored = !lookup.isFound();
    if (stored) {
      state.find(lookup);
    }
    long expiry = stored && reads != null ? storedExpiry(lookup) : EntryKind.NEVER;
    finish(state, lookup, time);
    if (stored && reads != null) {
      reads.addKey(lookup.userKey);
      reads.addExpiry(expiry > time ? expiry : EntryKind.NEVER);
    }
    return lookup.found;
  }

  /**
   * Returns the expiry of the newest committed version. Pending operands are ignored, since their
   * time to live starts only at the commit.
   */
  private static long storedExpiry(GetContext lookup) {
    long newest = lookup.found.sequence;
    long expiry = lookup.found.expiry();
    for (Operand operand : lookup.operands) {
      if (newest < operand.sequence() && operand.sequence() < PendingWrites.FIRST) {
        newest = operand.sequence();
        expiry = operand.expiry();
      }
    }
    return expiry;
  }

  /** Applies operands and expiry to what a lookup has found. */
  static void finish(ReadState state, GetContext lookup, long time) {
    if (!lookup.operands.isEmpty()) {
      fold(state, lookup, time);
    }
    if (lookup.found.expiry() <= time) {
      lookup.found.becomeTombstone();
    }
  }

  private static void fold(ReadState state, GetContext lookup, long time) {
    Entry found = lookup.found;
    boolean usesBase = found.kind != EntryKind.DELETE;
    long expiry = found.expiry();
    long newest = found.sequence;
    List<byte[]> parts = new ArrayList<>();
    lookup.operands.sort(Comparator.comparingLong(Operand::sequence));
    for (Operand operand : lookup.operands) {
      if (operand.sequence() > newest) {
        newest = operand.sequence();
        // A pending operand has yet to be given the expiry of a live value.
        boolean inherits =
            newest > PendingWrites.FIRST && (usesBase || !parts.isEmpty()) && expiry > time;
        if (!inherits && operand.expiry() != expiry) {
          expiry = operand.expiry();
          usesBase = false;
          parts.clear();
        }
        parts.add(operand.value());
      }
    }
    if (expiry <= time) {
      found.becomeTombstone();
    } else if (!parts.isEmpty()) {
      if (usesBase) {
        parts.add(0, requireNonNull(state.valueOf(lookup)));
      }
      found.setValue(EntryKind.of(false, expiry), state.merger.fold(parts), expiry).sequence =
          newest;
      lookup.note(found.values);
    }
  }

  /** Returns the value of an operand's key. */
  Entry resolve(Entry operand) {
    return resolve(state.order.lookup(state.order.userKey(operand), visible));
  }

  /** Returns a cursor over the versions that it may see, and some newer ones. */
  EntryCursor cursor(Direction direction) {
    EntryCursor stored = state.cursor(visible, direction);
    return pending == null
        ? stored
        : MergingCursor.of(List.of(pending.cursor(pendingVisible, direction), stored), direction);
  }

  boolean sees(Entry entry) {
    return entry.sequence <= visible || entry.sequence > PendingWrites.FIRST;
  }

  /** Returns whether a range tombstone hides an entry. */
  boolean hides(Entry entry) {
    return state.hiding(entry.key, entry.keyLength, entry.sequence, visible) != null
        || (pending != null
            && pending.hides(entry.key, entry.keyLength, entry.sequence, pendingVisible));
  }
}
