package dev.tegula.internal.blob;

/**
 * Where a blob is in its file, as one number: the offset of its key in the low 40 bits, and above
 * them the size of its value if that is compressed.
 */
final class BlobLocation {
  /** The location of a blob that the file does not have, whose offset is beyond any file. */
  static final long NONE = -1;

  private static final int OFFSET_BITS = 40;

  private BlobLocation() {}

  static long of(long offset, int packedLength) {
    return (long) packedLength << OFFSET_BITS | offset;
  }

  static long offset(long location) {
    return location & ((1L << OFFSET_BITS) - 1);
  }

  /** Returns zero if the value is stored as it is. */
  static int packedLength(long location) {
    return (int) (location >>> OFFSET_BITS);
  }
}
