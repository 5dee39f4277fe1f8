package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.IntMath;
import com.google.common.math.LongMath;
import dev.tegula.internal.util.KeyHash;
import java.math.RoundingMode;
import java.nio.ByteBuffer;

/**
 * The layout of a table's Bloom filters: one for each bucket, all of one size, so that finding one
 * takes no index. A key's place (its position in hash order) selects its filter, even if its entry
 * migrated.
 *
 * @param size the bytes in each filter
 */
record BloomLayout(HashPartitioner partitioner, int size, int probes) {
  /** The most keys per filter. Only a table of mostly large entries needs extra filters for it. */
  private static final int MAX_KEYS = 256;

  BloomLayout {
    checkArgument(
        partitioner.count > 0 && size > 0 && (long) partitioner.count * size < 1 << 30,
        "the filters are malformed");
  }

  static BloomLayout sizedFor(HashPartitioner buckets, int keys, int bitsPerKey) {
    int count = Math.max(buckets.count, IntMath.divide(keys, MAX_KEYS, RoundingMode.UP));
    long size =
        LongMath.divide((long) keys * bitsPerKey, (long) count * Byte.SIZE, RoundingMode.UP);
    // Fewer probes than the textbook's, since some buckets get far more keys than others.
    return new BloomLayout(
        new HashPartitioner(buckets.first, buckets.last, count), (int) size, (bitsPerKey + 1) / 2);
  }

  int bytes() {
    return partitioner.count * size;
  }

  byte[] build(PendingEntries items) {
    byte[] filters = new byte[bytes()];
    for (int item = 0; item < items.count(); item++) {
      int at = partitioner.sliceOf(items.place(item)) * size;
      long probe = items.hash(item);
      for (int i = 0; i < probes; i++, probe *= KeyHash.GOLDEN) {
        int bit = bitOf(probe);
        filters[at + (bit >>> 3)] |= (byte) (1 << (bit & 7));
      }
    }
    return filters;
  }

  /** Probes the filter that starts at an index of the buffer. */
  boolean mayContain(ByteBuffer bytes, int at, long hash) {
    long probe = hash;
    for (int i = 0; i < probes; i++, probe *= KeyHash.GOLDEN) {
      int bit = bitOf(probe);
      if ((bytes.get(at + (bit >>> 3)) & (1 << (bit & 7))) == 0) {
        return false;
      }
    }
    return true;
  }

  private int bitOf(long probe) {
    return (int) (((probe >>> 32) * size) >>> 29);
  }
}
