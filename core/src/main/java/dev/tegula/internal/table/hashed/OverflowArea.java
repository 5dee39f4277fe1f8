package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.PageFaultDetector;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The items of a hashed table that are in no bucket, each with a checksum, and their index.
 *
 * <pre>
 * slot: place u64 | offset u64 | length with the checksum u32
 * </pre>
 */
final class OverflowArea {
  static final int SLOT = 20;

  private final FileContent content;
  private final SectionReader items;
  private final ByteBuffer slots;
  private final int count;
  private final long end;
  private final long runSequence;

  OverflowArea(FileContent content, ByteBuffer slots, HashedFooter footer, long runSequence) {
    this.runSequence = runSequence;
    this.content = content;
    this.slots = slots;
    this.count = footer.overflow();
    this.end = footer.filtersAt();
    this.items = new SectionReader(content, count, PageFaultDetector.NONE);
  }

  private int lowerBound(long place) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(placeOf(middle), place) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  BucketEntry read(int slot, BucketEntry into) {
    long offset = slots.getLong(slot * SLOT + 8);
    int length = lengthOf(slot);
    try {
      checkArgument(
          offset >= 0 && length > Integer.BYTES && offset <= end - length,
          "an overflow slot points outside the table");
      into.read(items.load(slot, offset, length), 0, length - Integer.BYTES, content.origin());
    } catch (IllegalArgumentException e) {
      throw content.origin().damaged(offset, e.getMessage());
    }
    into.place = placeOf(slot);
    return into;
  }

  /** Offers the get the newest version that it may see, and returns whether the key is here. */
  boolean search(long place, GetContext lookup) {
    boolean found = false;
    long before = lookup.found.sequence;
    for (int slot = lowerBound(place);
        slot < count && placeOf(slot) == place && lookup.found.sequence == before;
        slot++) {
      found |= read(slot, new BucketEntry(runSequence)).offer(lookup);
    }
    return found;
  }

  int lengthOf(int slot) {
    return slots.getInt(slot * SLOT + 16);
  }

  long placeOf(int slot) {
    return slots.getLong(slot * SLOT);
  }

  EntryCursor cursor(DamageHandler onDamage) {
    return new OverflowCursor(onDamage);
  }

  private final class OverflowCursor implements EntryCursor {
    private final BucketEntry item = new BucketEntry(runSequence);
    private final Entry entry = new Entry();
    private final DamageHandler onDamage;
    private int slot;

    OverflowCursor(DamageHandler onDamage) {
      this.onDamage = onDamage;
    }

    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      entry.backing = content;
      slot = key == null ? 0 : content.guard(() -> lowerBound(HashPartitioner.placeOf(key)));
      Entry found = next();
      while (found != null && key != null && found.compareKey(key) < 0) {
        found = next();
      }
      return found;
    }

    @Override
    public @Nullable Entry next() {
      while (slot < count) {
        int current = slot++;
        try {
          return content.guard(() -> read(current, item).copyTo(entry));
        } catch (CorruptionException e) {
          onDamage.handle(current, e);
        }
      }
      content.requireIntact(); // The caller has read the last value since the last check.
      return null;
    }
  }
}
