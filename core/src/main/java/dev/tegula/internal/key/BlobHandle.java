package dev.tegula.internal.key;

import java.nio.ByteBuffer;

/**
 * What memtables and tables hold in place of a blob. Its number determines the blob file, so a
 * handle never changes, however often garbage collection moves the blob.
 *
 * <pre>
 * offset u32 | length u32 | checksum u32 | synthetic number u64, if it has one
 * </pre>
 *
 * @param number the sequence number of the write, or a synthetic one if the value came from a table
 * @param offset where the key, and after it the value, were written in their WAL segment
 * @param checksum of the value
 */
public record BlobHandle(long number, long offset, int length, int checksum) {
  public static final int SIZE = 12;
  public static final int SYNTHETIC_SIZE = SIZE + Long.BYTES;

  /** The highest offset of a batch in its WAL segment at which its blobs' offsets fit 32 bits. */
  public static final long MAX_BATCH_OFFSET = 2L << 30;

  /** Synthetic numbers start here, beyond any sequence number. */
  public static final long FIRST_SYNTHETIC = 1L << 62;

  public static BlobHandle read(ByteBuffer bytes, int at, int size, long sequence) {
    return new BlobHandle(
        size == SIZE ? sequence : bytes.getLong(at + SIZE),
        Integer.toUnsignedLong(bytes.getInt(at)),
        bytes.getInt(at + 4),
        bytes.getInt(at + 8));
  }

  public void write(ByteBuffer into, int at) {
    into.putInt(at, (int) offset).putInt(at + 4, length).putInt(at + 8, checksum);
    if (number >= FIRST_SYNTHETIC) {
      into.putLong(at + SIZE, number);
    }
  }
}
