package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.TableOutput;
import java.nio.ByteBuffer;

/**
 * One page of a hashed table. Its items are {@linkplain BucketEntry entries}, in order.
 *
 * <pre>
 * bucket: count u16 | destination u16 | mark u32 | tags u8[n] | ends u16[n] | items | zeroes | checksum u32
 * </pre>
 *
 * <p>A tag is a byte of its key's hash, so that a get reads only the items that may match. Keys
 * whose {@link #rank} here reaches the mark did not fit, and migrated to the destination bucket.
 * The top bit of an end offset marks a guest: an item that migrated from another bucket.
 */
record Bucket(ByteBuffer bytes) {
  static final int SIZE = TableOutput.PAGE;
  static final int HEADER = 8;
  static final int SLOT = 3;
  static final int CAPACITY = SIZE - HEADER - Integer.BYTES;
  static final int GUEST = 0x8000;

  /** Above every rank. */
  static final int NO_MARK = -1;

  /** An item that would have to move more often goes to the overflow area. */
  static final int MAX_HOPS = 2;

  /** Each bucket rotates the hash differently, so a key that left one may stay in the next. */
  static int rank(long place, int bucket) {
    return Integer.rotateLeft((int) place, bucket) >>> 1;
  }

  static boolean hasLeft(long place, int bucket, int mark) {
    return Integer.compareUnsigned(rank(place, bucket), mark) >= 0;
  }

  int count() {
    int count = bytes.getChar(0);
    checkArgument(count * SLOT <= CAPACITY, "a bucket has too many items");
    return count;
  }

  int destination() {
    return bytes.getChar(2);
  }

  int mark() {
    return bytes.getInt(4);
  }

  boolean isGuest(int slot, int count) {
    return (end(slot, count) & GUEST) != 0;
  }

  private int end(int slot, int count) {
    return bytes.getChar(HEADER + count + slot * Character.BYTES);
  }

  void read(int slot, int count, BucketEntry into, FileLocation origin) {
    int start = slot == 0 ? HEADER + count * SLOT : end(slot - 1, count) & ~GUEST;
    into.read(bytes, start, end(slot, count) & ~GUEST, origin);
  }

  /** Offers the get the versions of its key, and returns whether there are any. */
  boolean search(GetContext lookup, BucketEntry item, FileLocation origin) {
    boolean found = false;
    int count = count();

    for (int slot = 0; slot < count; slot++) {
      if (bytes.get(HEADER + slot) == (byte) lookup.hash) {
        read(slot, count, item, origin);
        found |= item.offer(lookup);
      }
    }
    return found;
  }
}
