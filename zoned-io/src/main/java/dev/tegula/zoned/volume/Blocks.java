package dev.tegula.zoned.volume;

/** Arithmetic on whole blocks, whose size is a power of two. */
final class Blocks {
  private Blocks() {}

  static long floor(long bytes, int blockSize) {
    return bytes & -blockSize;
  }

  static long ceiling(long bytes, int blockSize) {
    return floor(bytes + blockSize - 1, blockSize);
  }
}
