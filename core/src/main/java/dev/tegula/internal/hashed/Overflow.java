package dev.tegula.internal.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.format.Sections;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The items of a hashed table that are in no bucket, each with a checksum, and their index.
 *
 * <pre>
 * slot: place u64 | offset u64 | length with the checksum u32
 * </pre>
 */
final class Overflow {
  static final int SLOT = 20;

  private final Content content;
  private final Origin origin;
  private final Sections items;
  private final ByteBuffer slots;
  private final int count;
  private final long end;
  private final long runSequence;

  Overflow(Content content, Origin origin, ByteBuffer slots, Trailer trailer, long runSequence) {
    this.runSequence = runSequence;
    this.content = content;
    this.origin = origin;
    this.slots = slots;
    this.count = trailer.overflow();
    this.end = trailer.filtersAt();
    this.items = new Sections(content, origin, count, Paging.NONE);
  }

  boolean isEmpty() {
    return count == 0;
  }

  /** Returns the first slot that is not before a place. */
  private int lowerBound(long place) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(slots.getLong(middle * SLOT), place) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  Item read(int slot, Item into) {
    long offset = slots.getLong(slot * SLOT + 8);
    int length = slots.getInt(slot * SLOT + 16);
    try {
      checkArgument(
          offset >= 0 && length > Integer.BYTES && offset <= end - length,
          "a slot leads outside the table");
      into.read(items.load(slot, offset, length), 0, length - Integer.BYTES, origin);
    } catch (IllegalArgumentException e) {
      throw origin.damaged(offset, e.getMessage());
    }
    into.place = slots.getLong(slot * SLOT);
    return into;
  }

  /**
   * Offers the lookup the newest version here that it may see, and returns whether there is any.
   */
  boolean search(long place, Lookup lookup) {
    boolean found = false;
    long before = lookup.found.sequence;
    for (int slot = lowerBound(place);
        slot < count && slots.getLong(slot * SLOT) == place && lookup.found.sequence == before;
        slot++) {
      found |= read(slot, new Item(runSequence)).offer(lookup);
    }
    return found;
  }

  EntryCursor cursor() {
    return new Walk();
  }

  private final class Walk implements EntryCursor {
    private final Item item = new Item(runSequence);
    private final Entry entry = new Entry();
    private int slot;

    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      entry.backing = content;
      slot = key == null ? 0 : content.guard(() -> lowerBound(Slicing.placeOf(key)));
      Entry found = next();
      while (found != null && key != null && found.compareKey(key) < 0) {
        found = next();
      }
      return found;
    }

    @Override
    public @Nullable Entry next() {
      if (slot == count) {
        content.requireIntact(); // The caller has read the last value since the last check.
        return null;
      }
      return content.guard(() -> read(slot++, item).copyTo(entry));
    }
  }
}
