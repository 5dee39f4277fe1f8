package dev.tegula.zoned.volume;

/**
 * Consecutive bytes of a file in one zone. No two extents share a block.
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

  /** Returns the total size of the blocks that it occupies. */
  long footprint() {
    return Blocks.ceiling(offset + length, zone.blockSize) - floor();
  }

  /** Returns the longest prefix whose blocks fit in {@code room} bytes. */
  Extent head(long room) {
    return first(room - (offset - floor()));
  }

  /** Returns a prefix of at most {@code bytes} bytes. */
  Extent first(long bytes) {
    return new Extent(position, zone, offset, Math.min(length, bytes));
  }

  /** Returns what remains after the first {@code bytes} bytes. */
  Extent after(long bytes) {
    return new Extent(position + bytes, zone, offset + bytes, length - bytes);
  }

  boolean isContinuedBy(Extent next) {
    return next.zone == zone && next.offset == offset + length && next.position == end();
  }
}
