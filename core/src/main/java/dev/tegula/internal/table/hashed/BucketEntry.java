package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.nio.ByteBuffer;

/**
 * A reusable view of one entry of a bucket or of the overflow area. The key's place prefix is not
 * stored, but recomputed from the user key.
 *
 * <pre>
 * item: sequence number × 16 + kind varint | key length varint | key | value
 * </pre>
 */
final class BucketEntry {
  private static final int KIND_BITS = 4;

  long place;
  private final long runSequence;
  private ByteBuffer bytes = ByteBuffer.allocate(0);
  private long tag;
  private int at;
  private int keyLength;
  private int end;

  /** {@code runSequence} replaces the sequence number 0 of bulk-loaded entries. */
  BucketEntry(long runSequence) {
    this.runSequence = runSequence;
  }

  /** Writes all of an entry but its value. */
  static void writeKey(Entry entry, Encoder out) {
    out.putVarint(entry.sequence << KIND_BITS | entry.kind.code());
    out.putVarint(entry.keyLength - Long.BYTES);
    out.put(entry.key, Long.BYTES, entry.keyLength - Long.BYTES);
  }

  /** Points at an item, and validates it so that no later read can go out of its bounds. */
  void read(ByteBuffer source, int from, int to, FileLocation origin) {
    checkArgument(from < to && to <= source.limit(), "an item is out of bounds");
    bytes = source;
    at = from;
    end = to;
    tag = varint();
    long length = varint();
    checkArgument(length <= end - at, "a key runs past its item");
    keyLength = (int) length;
    if (!EntryKind.isKnown(code())) {
      throw origin.unknown("entry kind " + code());
    }
    checkArgument(EntryKind.of(code()).allows(end - at - keyLength), "a value has the wrong size");
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; shift < 63 && at < end; shift += 7) {
      byte next = bytes.get(at++);
      value |= (long) (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("a number is too long");
  }

  private long sequence() {
    return tag >>> KIND_BITS == 0 ? runSequence : tag >>> KIND_BITS;
  }

  private int code() {
    return (int) tag & ((1 << KIND_BITS) - 1);
  }

  /** Computes the place of the key. The item must be in a heap buffer. */
  void findPlace(KeyOrder order) {
    place = order.place(bytes.array(), at, at + keyLength);
  }

  /** Returns whether this item has the get's key, and if so offers it if it is visible. */
  boolean offer(GetContext lookup) {
    if (Bytes.compare(bytes, at, keyLength, lookup.userKey, 0, lookup.userKey.length) != 0) {
      return false;
    }
    if (sequence() <= lookup.visible) {
      lookup.offer(sequence(), EntryKind.of(code()), bytes, at + keyLength, end - at - keyLength);
    }
    return true;
  }

  Entry copyTo(Entry entry) {
    entry.resizeKey(Long.BYTES + keyLength);
    Bytes.setLong(entry.key, 0, Long.reverseBytes(place));
    bytes.get(at, entry.key, Long.BYTES, keyLength);
    entry.sequence = sequence();
    entry.kind = EntryKind.of(code());
    entry.setValue(bytes, at + keyLength, end - at - keyLength);
    return entry;
  }
}
