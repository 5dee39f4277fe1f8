package dev.tegula.internal.read;

import com.google.common.math.LongMath;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.Operand;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The writes to one keyspace that a transaction or a batch has yet to commit, indexed so that reads
 * can see them. Their sequence numbers are above any that a store gives out. One thread at a time.
 */
public final class PendingWrites {
  /** The sequence numbers of pending writes start after this. */
  public static final long FIRST = 1L << 60;

  /**
   * A time that no clock reaches. A time to live that starts at the commit is stored as this plus
   * its length.
   */
  private static final long UNSTARTED = 1L << 62;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Write(
      long sequence, EntryKind kind, byte[] value, long expiry, @Nullable Write older) {}

  private final KeyOrder order;
  private final NavigableMap<byte[], Write> byKey = new TreeMap<>(Arrays::compareUnsigned);
  private final List<RangeTombstone> unindexed = new ArrayList<>(0);
  private RangeTombstones ranges = RangeTombstones.EMPTY;
  private long sequence = FIRST;

  public PendingWrites(KeyOrder order) {
    this.order = order;
  }

  /**
   * Returns an expiry as {@link #add} takes it. A negative one is a time to live, which starts at
   * the commit.
   */
  public static long provisional(long expiry) {
    return expiry < 0 ? LongMath.saturatedSubtract(UNSTARTED, expiry) : expiry;
  }

  /** Undoes {@link #provisional}. */
  public static long original(long expiry) {
    return expiry > UNSTARTED && expiry != EntryKind.NEVER ? UNSTARTED - expiry : expiry;
  }

  /** Adds a write, and keeps its arrays. The value of a range tombstone is its end. */
  public void add(EntryKind kind, byte[] key, byte[] value, long expiry) {
    long number = ++sequence;
    if (kind == EntryKind.DELETE_RANGE) {
      unindexed.add(new RangeTombstone(key, value, number));
    } else {
      byKey.compute(
          order.treeKey(key), (same, older) -> new Write(number, kind, value, expiry, older));
    }
  }

  /** Returns the number of the last write. Reads as of that never change. */
  long sequence() {
    return sequence;
  }

  boolean isEmpty() {
    return sequence == FIRST;
  }

  private RangeTombstones ranges() {
    if (!unindexed.isEmpty()) {
      ranges = ranges.with(unindexed);
      unindexed.clear();
    }
    return ranges;
  }

  boolean hides(byte[] treeKey, int length, long version, long visible) {
    return ranges().hiding(treeKey, order.prefix(), length, version, visible) != null;
  }

  /** Offers a get the writes up to a sequence number. */
  void get(GetContext lookup, long visible) {
    for (Write write = asOf(byKey.get(lookup.key), visible);
        write != null && !hides(lookup.key, lookup.key.length, write.sequence, visible);
        write = write.older) {
      if (!write.kind.isOperand() || lookup.newestOnly) {
        lookup.found.setValue(write.kind, write.value, write.expiry).sequence = write.sequence;
        lookup.note(lookup.found.values);
        return;
      }
      lookup.operands.add(new Operand(write.sequence, write.value, write.expiry));
      lookup.bulky = true;
    }
    if (hides(lookup.key, lookup.key.length, 0, visible)) {
      lookup.assumeDeletedAt(FIRST);
    }
  }

  private static @Nullable Write asOf(@Nullable Write newest, long visible) {
    Write write = newest;
    while (write != null && write.sequence > visible) {
      write = write.older;
    }
    return write;
  }

  /**
   * Returns a cursor over the newest write to each key up to a sequence number. Later writes do not
   * disturb it.
   */
  EntryCursor cursor(long visible, Direction direction) {
    NavigableMap<byte[], Write> keys =
        direction == Direction.FORWARD ? byKey : byKey.descendingMap();
    Entry entry = new Entry();
    return new EntryCursor() {
      @Override
      public @Nullable Entry seek(byte @Nullable [] key) {
        if (key == null) {
          return settle(keys.firstEntry());
        }
        return settle(
            direction == Direction.FORWARD ? keys.ceilingEntry(key) : keys.higherEntry(key));
      }

      @Override
      public @Nullable Entry next() {
        return settle(keys.higherEntry(entry.key));
      }

      private @Nullable Entry settle(Map.@Nullable Entry<byte[], Write> first) {
        for (var each = first; each != null; each = keys.higherEntry(each.getKey())) {
          Write write = asOf(each.getValue(), visible);
          if (write != null) {
            entry.key = each.getKey();
            entry.keyLength = entry.key.length;
            entry.sequence = write.sequence;
            return entry.setValue(write.kind, write.value, write.expiry);
          }
        }
        return null;
      }
    };
  }
}
