package dev.tegula.internal.table.format;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.util.CacheLines;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.util.KeyHash;
import java.nio.ByteBuffer;

/**
 * A Bloom filter in which all the bits of a key are in one cache line.
 *
 * <pre>
 * probes u8 | gap u8 | gap zeroes | lines of 64 bytes
 * </pre>
 */
final class BlockedBloomFilter implements Filter {
  private static final int HEADER = 2;
  private static final int LINE = 64;
  private static final int LINE_WORDS = LINE / Long.BYTES;

  private final ByteBuffer bytes;
  private final int probes;
  private final int linesAt;
  private final int lines;

  BlockedBloomFilter(ByteBuffer bytes) {
    checkArgument(bytes.limit() >= HEADER, "the filter is malformed");
    this.bytes = bytes;
    this.probes = bytes.get(0) & 0xFF;
    this.linesAt = HEADER + (bytes.get(1) & 0xFF);
    this.lines = (bytes.limit() - linesAt) / LINE;
    checkArgument(
        lines > 0 && linesAt + lines * LINE == bytes.limit(), "the filter has the wrong size");
  }

  /** Writes a filter that starts at a position of its file, with its lines aligned there. */
  static void write(long[] hashes, int count, int bitsPerKey, long position, Encoder out) {
    int lines = (int) ((long) count * bitsPerKey / (LINE * Byte.SIZE)) + 1;
    int probes = Math.min(12, (3 * bitsPerKey + 2) / 5);
    long[] words = new long[lines * LINE_WORDS];
    for (int i = 0; i < count; i++) {
      int line = lineOf(hashes[i], lines) * LINE_WORDS;
      long probe = hashes[i];
      for (int n = 0; n < probes; n++) {
        probe *= KeyHash.GOLDEN;
        words[line + (int) (probe >>> 61)] |= 1L << (probe >>> 55);
      }
    }
    int gap = Math.floorMod(-position - HEADER, LINE);
    out.putByte(probes);
    out.putByte(gap);
    out.putZeroes(gap);
    for (long word : words) {
      out.putLong(word);
    }
  }

  private static int lineOf(long hash, int lines) {
    return (int) (((hash >>> 32) * lines) >>> 32);
  }

  @Override
  public void prefetch(long hash, CacheLines into) {
    int line = linesAt + lineOf(hash, lines) * LINE;
    into.add(bytes, line, line + 1);
  }

  /** Has no branch on the bits, so the CPU can overlap the cache misses of several filters. */
  @Override
  public boolean mayContain(long hash) {
    int line = linesAt + lineOf(hash, lines) * LINE;
    long probe = hash;
    long all = 1;
    for (int n = 0; n < probes; n++) {
      probe *= KeyHash.GOLDEN;
      all &= bytes.getLong(line + (int) (probe >>> 61) * Long.BYTES) >>> (probe >>> 55);
    }
    return all != 0;
  }
}
