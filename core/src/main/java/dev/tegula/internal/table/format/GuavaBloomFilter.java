package dev.tegula.internal.table.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import dev.tegula.internal.util.Encoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/**
 * A Bloom filter that Guava builds and serializes, and that is probed in place, since Guava can
 * only read one onto the heap.
 *
 * <pre>
 * strategy u8 | probes u8 | word count u32 | words u64...       (big-endian)
 * </pre>
 *
 * <p>Its elements are key hashes rather than keys, so a get hashes its key once for all tables.
 */
final class GuavaBloomFilter implements Filter {
  private static final int MURMUR128_MITZ_64 = 1;
  private static final int HEADER = 6;

  private final ByteBuffer bytes;
  private final int probes;
  private final long bits;

  GuavaBloomFilter(ByteBuffer bytes) {
    checkArgument(
        bytes.limit() > HEADER && bytes.get(0) == MURMUR128_MITZ_64, "the filter is malformed");
    long words = Integer.reverseBytes(bytes.getInt(2));
    checkArgument(HEADER + words * Long.BYTES == bytes.limit(), "the filter has the wrong size");
    this.bytes = bytes;
    this.probes = bytes.get(1) & 0xFF;
    this.bits = words * Long.SIZE;
  }

  static void write(long[] hashes, int count, int bitsPerKey, Encoder out) {
    double falsePositives = Math.exp(-bitsPerKey * Math.log(2) * Math.log(2));
    BloomFilter<Long> filter = BloomFilter.create(Funnels.longFunnel(), count, falsePositives);
    for (int i = 0; i < count; i++) {
      filter.put(hashes[i]);
    }
    ByteArrayOutputStream serialized = new ByteArrayOutputStream();
    try {
      filter.writeTo(serialized);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.put(serialized.toByteArray(), 0, serialized.size());
  }

  /** Repeats Guava's arithmetic: Murmur3-128 of the eight bytes, then double hashing. */
  @Override
  public boolean mayContain(long hash) {
    long mixed =
        (Long.rotateLeft(hash * 0x87C37B91114253D5L, 31) * 0x4CF5AD432745937FL) ^ Long.BYTES;
    long high = avalanche(mixed + 2 * Long.BYTES);
    long probe = avalanche(mixed + Long.BYTES) + high;
    long step = probe + high;
    for (int i = 0; i < probes; i++, probe += step) {
      long bit = (probe & Long.MAX_VALUE) % bits;
      if ((bytes.get(HEADER + (int) ((bit >>> 3) ^ 7)) & (1 << (bit & 7))) == 0) {
        return false;
      }
    }
    return true;
  }

  private static long avalanche(long value) {
    long x = (value ^ (value >>> 33)) * 0xFF51AFD7ED558CCDL;
    x = (x ^ (x >>> 33)) * 0xC4CEB9FE1A85EC53L;
    return x ^ (x >>> 33);
  }
}
