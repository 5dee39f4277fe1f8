package dev.tegula.ycsb;

import java.util.Arrays;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;

/** Walks the fields of a record in place. {@link RecordCodec} describes the layout. */
final class FieldCursor {
  private final byte[] record;
  private int start;
  private int nameStart;
  private int nameEnd;
  private int valueStart;
  private int end;

  FieldCursor(byte[] record) {
    this.record = record;
  }

  boolean next() {
    if (end == record.length) {
      return false;
    }
    start = end;
    nameStart = skipString();
    nameEnd = end;
    valueStart = skipString();
    return true;
  }

  String name(FieldNames names) {
    return names.decode(record, nameStart, nameEnd);
  }

  ByteIterator value() {
    return new ByteArrayByteIterator(record, valueStart, end - valueStart);
  }

  /** Returns whether the record {@code other} has a field with the current field's name. */
  boolean isNamedIn(byte[] other) {
    for (FieldCursor field = new FieldCursor(other); field.next(); ) {
      if (Arrays.equals(record, nameStart, nameEnd, other, field.nameStart, field.nameEnd)) {
        return true;
      }
    }
    return false;
  }

  int encodedSize() {
    return end - start;
  }

  /** Copies the whole field and returns the offset after it. */
  int copyTo(byte[] target, int offset) {
    System.arraycopy(record, start, target, offset, encodedSize());
    return offset + encodedSize();
  }

  /** Moves {@code end} past a length and that many bytes, and returns where those bytes start. */
  private int skipString() {
    int length = 0;
    for (int shift = 0; end < record.length && shift < Integer.SIZE; shift += 7) {
      byte group = record[end++];
      length |= (group & 0x7F) << shift;
      if (group >= 0) {
        if (length < 0 || length > record.length - end) {
          break;
        }
        end += length;
        return end - length;
      }
    }
    throw new IllegalStateException(
        "The stored value is not a YCSB record. Use a directory that only this binding writes to.");
  }
}
