package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds the block of a key, searching in place.
 *
 * <pre>
 * index: heads u64[n] | block offsets u64[n + 1] | separator offsets u32[n + 1] | separators
 * </pre>
 *
 * <p>A block's separator is after every key of the block before, and at or before each key that
 * first appears in its own. Separators omit the prefix that the whole table shares, and a head is
 * the first eight bytes of one, so most searches touch heads alone.
 */
final class IndexBlock {
  static final int BYTES_PER_BLOCK = 2 * Long.BYTES + Integer.BYTES;

  private final ByteBuffer bytes;
  private final int blocks;
  private final int prefixLength;
  private final int offsetsAt;
  private final int boundsAt;
  private final int separatorsAt;

  /** Reads an index of blocks that end at {@code dataEnd}, refusing one that is malformed. */
  IndexBlock(ByteBuffer bytes, int blocks, int prefixLength, long dataEnd) {
    checkArgument(
        blocks > 0 && (blocks + 1L) * BYTES_PER_BLOCK - Long.BYTES <= bytes.limit(),
        "the index is too short");
    this.bytes = bytes;
    this.blocks = blocks;
    this.prefixLength = prefixLength;
    this.offsetsAt = blocks * Long.BYTES;
    this.boundsAt = offsetsAt + (blocks + 1) * Long.BYTES;
    this.separatorsAt = boundsAt + (blocks + 1) * Integer.BYTES;
    boolean ordered = offset(0) == 0 && offset(blocks) == dataEnd;
    ordered &= bound(0) == 0 && bound(blocks) == bytes.limit() - separatorsAt;
    for (int i = 0; i < blocks; i++) {
      long size = offset(i + 1) - offset(i);
      ordered &= Block.TRAILER < size && size < 2L * Batch.MAX_VALUE && bound(i) <= bound(i + 1);
    }
    checkArgument(ordered, "the index is out of order");
  }

  /** Returns the length of the prefix that separators omit. */
  static int prefixOf(byte[] first, byte[] last) {
    return Bytes.sharedPrefix(first, 0, first.length, last, 0, last.length);
  }

  int blocks() {
    return blocks;
  }

  /** Returns where a block starts, which is where the one before it ends. */
  long offset(int block) {
    return bytes.getLong(offsetsAt + block * Long.BYTES);
  }

  /** Returns the last block whose separator is not after a key from within the table's span. */
  int blockOf(byte[] key) {
    long head = Bytes.head(key, prefixLength, key.length) + Long.MIN_VALUE;
    int low = 0;
    int high = blocks - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      long other = bytes.getLong(middle * Long.BYTES) + Long.MIN_VALUE;
      if (other < head || (other == head && compareSeparator(middle, key) <= 0)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Returns a block's separator, with the prefix that it shares with the table's first key. */
  byte[] separator(int block, byte[] firstKey) {
    int length = bound(block + 1) - bound(block);
    byte[] separator = Arrays.copyOf(firstKey, prefixLength + length);
    bytes.get(separatorsAt + bound(block), separator, prefixLength, length);
    return separator;
  }

  private int compareSeparator(int block, byte[] key) {
    int from = bound(block);
    return Bytes.compare(
        bytes, separatorsAt + from, bound(block + 1) - from, key, prefixLength, key.length);
  }

  private int bound(int block) {
    return bytes.getInt(boundsAt + block * Integer.BYTES);
  }
}
