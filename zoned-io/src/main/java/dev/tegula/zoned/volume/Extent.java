package dev.tegula.zoned.volume;

/**
 * Consecutive bytes of a file in one zone. It has the blocks that it touches to itself.
 *
 * @param position where it starts in the file
 * @param offset where it starts in the zone
 */
record Extent(long position, DataZone zone, long offset, long length) {
  long end() {
    return position + length;
  }

  /** Returns the offset of its first block. */
  long floor() {
    return Blocks.floor(offset, zone.blockSize);
  }

  /** Returns the size of its blocks. */
  long footprint() {
    return Blocks.ceiling(offset + length, zone.blockSize) - floor();
  }

  /** Returns as much of its start as fits in so many bytes of whole blocks. */
  Extent head(long room) {
    return first(room - (offset - floor()));
  }

  /** Returns at most so many of its first bytes. */
  Extent first(long bytes) {
    return new Extent(position, zone, offset, Math.min(length, bytes));
  }

  /** Returns what follows its first bytes. */
  Extent after(long bytes) {
    return new Extent(position + bytes, zone, offset + bytes, length - bytes);
  }

  boolean isContinuedBy(Extent next) {
    return next.zone == zone && next.offset == offset + length && next.position == end();
  }
}
