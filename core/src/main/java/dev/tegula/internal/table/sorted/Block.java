package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.CacheLines;
import dev.tegula.internal.util.ReusableBuffer;
import java.nio.ByteBuffer;

/**
 * A reusable reader of one SSTable data block.
 *
 * <pre>
 * block:   values | prefix | keys | slots | trailer
 * key:     flags u8 | sequence varint | the key after the prefix
 * slot:    head u32 | key offset u16 | value offset u16
 * trailer: values length u32 | prefix length u32 | count u16 | codec u8 | checksum u32
 * </pre>
 *
 * <p>The prefix that all keys share is stored once, and a slot's head is the next four bytes of its
 * key. So a search runs over a few cache lines of slots, and any entry can be read without those
 * before it. Lengths follow from the next slot's offsets.
 */
final class Block {
  static final int SLOT = 8;
  static final int TRAILER = 15;
  static final int UNCOMPRESSED = 0;

  static final int KIND_MASK = 0x0F;

  /** The entry before this one is a newer version of its key. */
  static final int HAS_NEWER = 0x10;

  /** The entry after this one is an older version of its key. */
  static final int HAS_OLDER = 0x20;

  /** The bytes to prefetch from a block's end: its keys and slots, for values of 100 B or more. */
  static final int TOUCHED = 1 << 10;

  /** The bit of each byte that is clear at the end of a varint. */
  private static final long LAST_BYTES = 0x8080808080808080L;

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  /** Where a block goes that is not read in place: as it is stored, and once decompressed. */
  final ReusableBuffer stored = new ReusableBuffer();

  final ReusableBuffer decoded = new ReusableBuffer();

  private ByteBuffer bytes = NOTHING;
  private int valuesAt;
  private int prefixAt;
  private int keysAt;
  private int slotsAt;
  private int count;
  private long runSequence;

  /** Points at a block. Bulk-loaded entries, with sequence number 0, get {@code runSequence}. */
  void reset(ByteBuffer source, int start, int end, long runSequence) {
    this.runSequence = runSequence;
    CacheLines.load(source, Math.max(start, end - TOUCHED), end);
    int trailer = end - TRAILER;
    bytes = source;
    valuesAt = start;
    prefixAt = start + source.getInt(trailer);
    keysAt = prefixAt + source.getInt(trailer + 4);
    count = source.getChar(trailer + 8);
    slotsAt = trailer - count * SLOT;
  }

  /** Validates the offsets, so that no read leaves even a malformed block with a good checksum. */
  void check(FileLocation origin) {
    checkArgument(
        count > 0 && valuesAt <= prefixAt && prefixAt <= keysAt && keysAt <= slotsAt,
        "a block's sections overlap");
    for (int i = 0; i < count; i++) {
      int at = keyAt(i);
      int end = keyEnd(i);
      checkArgument(
          at + 2 <= end && end <= slotsAt && suffixAt(at) <= end && valueAt(i) <= valueEnd(i),
          "a block's entries overlap");
      if (!EntryKind.isKnown(bytes.get(at) & KIND_MASK)) {
        throw origin.unknown("entry kind " + (bytes.get(at) & KIND_MASK));
      }
      checkArgument(
          EntryKind.of(bytes.get(at) & KIND_MASK).allows(valueEnd(i) - valueAt(i)),
          "a value has the wrong size");
    }
  }

  ByteBuffer bytes() {
    return bytes;
  }

  /** Returns whether loading another block may overwrite a buffer. */
  boolean reuses(ByteBuffer buffer) {
    return stored.owns(buffer) || decoded.owns(buffer);
  }

  int count() {
    return count;
  }

  /** Returns the index of the first entry at or after the key, which may be the count. */
  int lowerBound(byte[] key) {
    int prefixLength = keysAt - prefixAt;
    int order =
        Bytes.compare(bytes, prefixAt, prefixLength, key, 0, Math.min(prefixLength, key.length));
    if (order != 0) {
      return order > 0 ? 0 : count;
    }
    long head = Bytes.head(key, prefixLength, key.length) >>> 32;
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      long other = Integer.toUnsignedLong(bytes.getInt(slotsAt + middle * SLOT));
      if (other < head || (other == head && compareSuffix(middle, key) < 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  boolean holds(int i, byte[] key) {
    int prefixLength = keysAt - prefixAt;
    return prefixLength <= key.length
        && compareSuffix(i, key) == 0
        && Bytes.compare(bytes, prefixAt, prefixLength, key, 0, prefixLength) == 0;
  }

  private int compareSuffix(int i, byte[] key) {
    int at = suffixAt(keyAt(i));
    return Bytes.compare(bytes, at, keyEnd(i) - at, key, keysAt - prefixAt, key.length);
  }

  boolean has(int i, int flag) {
    return (bytes.get(keyAt(i)) & flag) != 0;
  }

  long sequence(int i) {
    return sequenceOf(keyAt(i));
  }

  /** Returns whether the get wants older versions too. */
  boolean offer(int i, GetContext lookup) {
    int at = keyAt(i);
    int value = valueAt(i);
    return lookup.offer(
        sequenceOf(at), EntryKind.of(bytes.get(at) & KIND_MASK), bytes, value, valueEnd(i) - value);
  }

  /** Starts an entry's key with this block's prefix, which {@link #read} leaves alone. */
  void readPrefix(Entry into) {
    into.resizeKey(keysAt - prefixAt);
    bytes.get(prefixAt, into.key, 0, into.keyLength);
  }

  void read(int i, Entry into) {
    ByteBuffer source = bytes;
    int offsets = source.getInt(slotsAt + i * SLOT + 4);
    int next = source.getInt(slotsAt + i * SLOT + SLOT + 4);
    boolean isLast = i + 1 == count;
    int at = keysAt + (offsets & 0xFFFF);
    int value = valuesAt + (offsets >>> 16);
    int suffix = suffixAt(at);
    int suffixLength = (isLast ? slotsAt : keysAt + (next & 0xFFFF)) - suffix;
    int prefixLength = keysAt - prefixAt;
    into.setKind(EntryKind.of(source.get(at) & KIND_MASK));
    into.sequence = sequenceOf(at);
    into.setValue(source, value, (isLast ? prefixAt : valuesAt + (next >>> 16)) - value);
    into.resizeKey(prefixLength + suffixLength);
    Bytes.copy(source, suffix, into.key, prefixLength, suffixLength);
  }

  /** Slots and a trailer follow every key, so a varint can always be loaded as one word. */
  private int suffixAt(int keyAt) {
    long ends = ~bytes.getLong(keyAt + 1) & LAST_BYTES;
    return keyAt + 2 + (Long.numberOfTrailingZeros(ends) >>> 3);
  }

  private long sequenceOf(int keyAt) {
    long word = bytes.getLong(keyAt + 1);
    long ends = ~word & LAST_BYTES;
    // The bits up to the varint's end are kept, and then closed up in pairs, fours and eights.
    long bits = word & (ends ^ (ends - 1)) & ~LAST_BYTES;
    bits = (bits & 0x007F007F007F007FL) | (bits & 0x7F007F007F007F00L) >>> 1;
    bits = (bits & 0x00003FFF00003FFFL) | (bits & 0x3FFF00003FFF0000L) >>> 2;
    long sequence = (bits & 0xFFFFFFFL) | (bits >>> 32) << 28;
    return sequence == 0 ? runSequence : sequence;
  }

  private int keyAt(int i) {
    return keysAt + bytes.getChar(slotsAt + i * SLOT + 4);
  }

  private int keyEnd(int i) {
    return i + 1 < count ? keyAt(i + 1) : slotsAt;
  }

  private int valueAt(int i) {
    return valuesAt + bytes.getChar(slotsAt + i * SLOT + 6);
  }

  private int valueEnd(int i) {
    return i + 1 < count ? valueAt(i + 1) : prefixAt;
  }
}
