package dev.tegula.zoned.volume;

/**
 * Consecutive bytes of a file in one zone. It has the blocks that it touches to itself.
 *
 * @param position where it starts in the file
 * @param offset where it starts in the zone
 */
record Extent(long position, Plot plot, long offset, long length) {
  long end() {
    return position + length;
  }

  /** Returns the offset of its first block. */
  long floor() {
    return Blocks.floor(offset, plot.blockSize);
  }

  /** Returns the size of its blocks. */
  long footprint() {
    return Blocks.ceiling(offset + length, plot.blockSize) - floor();
  }

  /** Returns as much of its start as fits in so many bytes of whole blocks. */
  Extent head(long room) {
    return first(room - (offset - floor()));
  }

  /** Returns at most so many of its first bytes. */
  Extent first(long bytes) {
    return new Extent(position, plot, offset, Math.min(length, bytes));
  }

  /** Returns what follows its first bytes. */
  Extent after(long bytes) {
    return new Extent(position + bytes, plot, offset + bytes, length - bytes);
  }

  boolean isContinuedBy(Extent next) {
    return next.plot == plot && next.offset == offset + length && next.position == end();
  }
}
