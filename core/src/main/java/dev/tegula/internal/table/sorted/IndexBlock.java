package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.CacheLines;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Finds the block of a key, searching in place.
 *
 * <pre>
 * index: heads u64[n] | block offsets u64[n + 1] | separator offsets u32[n + 1] | separators
 *        | the heads of each upper level, from the lowest
 * </pre>
 *
 * <p>A block's separator is after every key of the block before, and at or before each key that
 * first appears in its own. Separators omit the prefix that the whole table shares.
 *
 * <p>The heads form a tree. A node has sixteen, and each level has one for each node of the level
 * below. A head is the eight bytes of a separator after the prefix that all keys of its node share,
 * so a search reads a few cache lines of heads and seldom a separator. It never needs a node's
 * first head, so that holds the length of the prefix, except in the root, which has the table's
 * prefix. An index with no upper levels is one large root.
 */
final class IndexBlock {
  /** This allows a byte for the block's share of the upper levels. */
  static final int BYTES_PER_BLOCK = 2 * Long.BYTES + Integer.BYTES + 1;

  static final int NODE_BITS = 4;
  static final int NODE = 1 << NODE_BITS;
  static final int MAX_PREFIX = 0xFFFF;

  private final ByteBuffer bytes;
  private final int blocks;
  private final int prefixLength;
  private final int offsetsAt;
  private final int boundsAt;
  private final int separatorsAt;

  /** Where the heads of each level start, from the lowest. */
  private final int[] levelsAt;

  /** Reads an index of blocks that end at {@code dataEnd}, refusing one that is malformed. */
  IndexBlock(ByteBuffer bytes, int blocks, int prefixLength, long dataEnd) {
    checkArgument(
        blocks > 0 && (blocks + 1L) * (BYTES_PER_BLOCK - 1) - Long.BYTES <= bytes.limit(),
        "the index is too short");
    this.bytes = bytes;
    this.blocks = blocks;
    this.prefixLength = prefixLength;
    this.offsetsAt = blocks * Long.BYTES;
    this.boundsAt = offsetsAt + (blocks + 1) * Long.BYTES;
    this.separatorsAt = boundsAt + (blocks + 1) * Integer.BYTES;
    boolean ordered = offset(0) == 0 && offset(blocks) == dataEnd;
    ordered &= bound(0) == 0 && bound(blocks) <= bytes.limit() - separatorsAt;
    for (int i = 0; i < blocks; i++) {
      long size = offset(i + 1) - offset(i);
      ordered &= Block.TRAILER < size && size < 2L * Batch.MAX_VALUE && bound(i) <= bound(i + 1);
    }
    checkArgument(ordered, "the index is out of order");

    long end = (long) separatorsAt + bound(blocks);
    this.levelsAt = new int[end == bytes.limit() ? 1 : levelsFor(blocks)];
    for (int level = 1; level < levelsAt.length; level++) {
      levelsAt[level] = (int) end;
      end += (long) headsIn(level, blocks) * Long.BYTES;
    }
    checkArgument(end == bytes.limit(), "the index has the wrong size");
  }

  /** Returns the length of the prefix that separators omit. */
  static int prefixOf(byte[] first, byte[] last) {
    return Bytes.sharedPrefix(first, 0, first.length, last, 0, last.length);
  }

  /** Returns how many levels it takes to reach a root of one node. */
  static int levelsFor(int blocks) {
    int levels = 1;
    while (headsIn(levels - 1, blocks) > NODE) {
      levels++;
    }
    return levels;
  }

  static int headsIn(int level, int blocks) {
    return ((blocks - 1) >>> (NODE_BITS * level)) + 1;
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
    int first = nodeOf(key);
    // This overlaps the cache misses of the node's heads with those of its blocks' offsets.
    int last = lastOf(0, first);
    CacheLines.keep(
        head(0, last) + offset(first) + offset((first + last + 1) >>> 1) + offset(last + 1));
    return blockIn(first, key);
  }

  /** Returns the first block of the lowest node that a search for a key reaches. */
  int nodeOf(byte[] key) {
    int first = 0;
    for (int level = levelsAt.length - 1; level > 0; level--) {
      first = search(level, first, key) << NODE_BITS;
    }
    return first;
  }

  /** Ends the search that {@link #nodeOf} began. */
  int blockIn(int first, byte[] key) {
    return search(0, first, key);
  }

  /** Adds what is read to search a lowest node and find a block of it. */
  void prefetch(int first, CacheLines lines) {
    int end = Math.min(first + NODE, blocks);
    lines.add(bytes, first * Long.BYTES, end * Long.BYTES);
    lines.add(bytes, offsetsAt + first * Long.BYTES, offsetsAt + (end + 1) * Long.BYTES);
  }

  private boolean isRoot(int level) {
    return level == levelsAt.length - 1;
  }

  private int lastOf(int level, int first) {
    int heads = headsIn(level, blocks);
    return (isRoot(level) ? heads : Math.min(first + NODE, heads)) - 1;
  }

  private int search(int level, int first, byte[] key) {
    int prefix = isRoot(level) ? prefixLength : (int) head(level, first) & MAX_PREFIX;
    long head = Bytes.head(key, prefix, key.length) + Long.MIN_VALUE;
    int low = first;
    int high = lastOf(level, first);
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      long other = head(level, middle) + Long.MIN_VALUE;
      if (other < head
          || (other == head && compareSeparator(middle << (NODE_BITS * level), key) <= 0)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private long head(int level, int index) {
    return bytes.getLong(levelsAt[level] + index * Long.BYTES);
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
