package dev.tegula.internal.entry;

import java.nio.ByteBuffer;

/**
 * What memtables and tables hold in place of a large value. The entry's sequence number says which
 * file has the value, so an address never changes, however often the value is moved.
 *
 * <pre>
 * offset u32 | length u32 | checksum u32
 * </pre>
 *
 * @param offset where the key, and after it the value, were logged in their segment
 * @param checksum of the value
 */
public record Address(long offset, int length, int checksum) {
  public static final int SIZE = 12;

  /** The furthest that a batch may start in its segment, so that all its offsets fit. */
  public static final long MAX_BATCH_OFFSET = 2L << 30;

  public static Address read(ByteBuffer bytes, int at) {
    return new Address(
        Integer.toUnsignedLong(bytes.getInt(at)), bytes.getInt(at + 4), bytes.getInt(at + 8));
  }

  public void write(ByteBuffer into, int at) {
    into.putInt(at, (int) offset).putInt(at + 4, length).putInt(at + 8, checksum);
  }

  public Address plus(long distance) {
    return new Address(offset + distance, length, checksum);
  }
}
