package dev.tegula.zoned.volume;

import java.util.Arrays;

/**
 * The bytes appended to a file but not yet written to a zone, preceded by room for a frame header.
 */
final class AppendBuffer {
  /**
   * Large enough to keep a disk streaming, and to keep the extents few in a WAL segment that
   * becomes a blob file.
   */
  private static final int MAX = 512 << 10;

  private final int header;
  private final int blockSize;
  private byte[] bytes;
  private int end;

  AppendBuffer(int header, int blockSize) {
    this.header = header;
    this.blockSize = blockSize;
    this.bytes = new byte[blockSize];
    this.end = header;
  }

  int size() {
    return end - header;
  }

  boolean isFull() {
    return end == MAX;
  }

  /** Takes as many of the bytes as fit, and returns how many that was. */
  int put(byte[] source, int from, int length) {
    int taken = Math.min(length, MAX - end);
    if (end + taken > bytes.length) {
      bytes =
          Arrays.copyOf(bytes, (int) Math.min(MAX, Blocks.ceiling(4L * (end + taken), blockSize)));
    }
    System.arraycopy(source, from, bytes, end, taken);
    end += taken;
    return taken;
  }

  /** Pads with zeroes to a block boundary, and returns the padded length, including the header. */
  int pad() {
    int padded = (int) Blocks.ceiling(end, blockSize);
    Arrays.fill(bytes, end, padded, (byte) 0);
    return padded;
  }

  /** Returns the array, which starts with the header. */
  byte[] array() {
    return bytes;
  }

  /** Forgets the first bytes, which have been written. */
  void drop(int length) {
    System.arraycopy(bytes, header + length, bytes, header, size() - length);
    end -= length;
  }

  void copy(int from, byte[] into, int offset, int length) {
    System.arraycopy(bytes, header + from, into, offset, length);
  }
}
