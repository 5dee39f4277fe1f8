package dev.tegula.ycsb;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;

/**
 * Packs the fields of a YCSB record into one value. Not thread-safe.
 *
 * <pre>
 * record := field*                      in no particular order
 * field  := length name length value    the name in UTF-8
 * length := varint                      seven bits a byte, lowest first
 * </pre>
 */
final class RecordCodec {
  private final FieldNames names = new FieldNames();

  /**
   * Encodes the fields as a record. This consumes their value iterators, which write directly into
   * the result.
   */
  byte[] encode(Map<String, ByteIterator> fields) {
    long size = 0;
    for (Map.Entry<String, ByteIterator> field : fields.entrySet()) {
      size += sizeWithLength(names.encode(field.getKey()).length);
      size += sizeWithLength(field.getValue().bytesLeft());
    }
    byte[] record = new byte[Math.toIntExact(size)];
    int offset = 0;
    for (Map.Entry<String, ByteIterator> field : fields.entrySet()) {
      byte[] name = names.encode(field.getKey());
      offset = putLength(record, offset, name.length);
      System.arraycopy(name, 0, record, offset, name.length);
      offset = putValue(record, offset + name.length, field.getValue());
    }
    return record;
  }

  /** Adds the {@code wanted} fields, or all if that is null, as views of {@code record}. */
  void decode(byte[] record, @Nullable Set<String> wanted, Map<String, ByteIterator> fields) {
    for (FieldCursor field = new FieldCursor(record); field.next(); ) {
      String name = field.name(names);
      if (wanted == null || wanted.contains(name)) {
        fields.put(name, field.value());
      }
    }
  }

  /** Returns a record of the fields of {@code changes} and the other fields of {@code old}. */
  static byte[] merge(byte[] old, byte[] changes) {
    int size = changes.length;
    for (FieldCursor field = new FieldCursor(old); field.next(); ) {
      size += field.isNamedIn(changes) ? 0 : field.encodedSize();
    }
    byte[] merged = Arrays.copyOf(changes, size);
    int offset = changes.length;
    for (FieldCursor field = new FieldCursor(old); field.next(); ) {
      if (!field.isNamedIn(changes)) {
        offset = field.copyTo(merged, offset);
      }
    }
    return merged;
  }

  private static long sizeWithLength(long length) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(length | 1);
    return (bits + 6) / 7 + length;
  }

  private static int putLength(byte[] record, int offset, int length) {
    for (; length >= 0x80; length >>>= 7) {
      record[offset++] = (byte) (length | 0x80);
    }
    record[offset] = (byte) length;
    return offset + 1;
  }

  private static int putValue(byte[] record, int offset, ByteIterator value) {
    int length = (int) value.bytesLeft();
    int start = putLength(record, offset, length);
    // YCSB's random values spill a few bytes past their end, which the next field overwrites.
    value.nextBuf(record, start);
    return start + length;
  }
}
