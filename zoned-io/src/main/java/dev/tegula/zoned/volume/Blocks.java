package dev.tegula.zoned.volume;

import java.util.zip.CRC32C;

/** Arithmetic on whole blocks, whose size is a power of two. */
final class Blocks {
  private Blocks() {}

  static long floor(long bytes, int blockSize) {
    return bytes & -blockSize;
  }

  static long ceiling(long bytes, int blockSize) {
    return floor(bytes + blockSize - 1, blockSize);
  }

  static int checksum(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }
}
