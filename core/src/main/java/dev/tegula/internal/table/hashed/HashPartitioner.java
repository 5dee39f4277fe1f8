package dev.tegula.internal.table.hashed;

import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Span;

/**
 * Cuts a range of places (positions in hash order) into equal slices, which is how a key finds its
 * bucket, filter or column with no index. Places are unsigned, and their slices are in the same
 * order as they are.
 */
final class HashPartitioner {
  final long first;
  final long last;
  final int count;
  private final double scale;

  HashPartitioner(long first, long last, int count) {
    this.first = first;
    this.last = last;
    this.count = count;
    this.scale = count / ((double) ((last - first) >>> 1) + 1);
  }

  static HashPartitioner of(Span span, int count) {
    return new HashPartitioner(
        placeOf(span.first().toByteArray()), placeOf(span.last().toByteArray()), count);
  }

  static long placeOf(byte[] key) {
    return Bytes.head(key, 0, key.length);
  }

  /** Returns the slice of a place, or the nearest if it is out of range. */
  int sliceOf(long place) {
    return Long.compareUnsigned(place, first) < 0
        ? 0
        : Math.min(count - 1, (int) ((double) ((place - first) >>> 1) * scale));
  }

  /** Returns the first place that is in this slice or a later one, or else the last place. */
  long startOf(int slice) {
    long low = first;
    long high = last;
    while (low != high) {
      long middle = low + ((high - low) >>> 1);
      if (sliceOf(middle) < slice) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
