package dev.tegula.internal.util;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Prefetches ranges of memory that are about to be read. Loading them together overlaps their cache
 * misses. Java has no prefetch instruction, so that is done by plain loads. For one thread at a
 * time.
 */
public final class CacheLines {
  public static final int SIZE = 64;

  @SuppressWarnings("UnusedVariable") // Only written.
  private static long sink;

  private record Range(ByteBuffer bytes, int from, int to) {}

  private final List<Range> ranges = new ArrayList<>();

  /**
   * Consumes a sum, so that the compiler cannot drop the loads behind it. It almost never writes,
   * so threads do not contend for the sink.
   */
  public static void keep(long sum) {
    if (sum == KeyHash.GOLDEN >> 32) {
      sink = sum;
    }
  }

  /** Loads a range at once. */
  public static void load(ByteBuffer bytes, int from, int to) {
    int sum = 0;
    for (int at = to - 1; at >= from; at -= SIZE) {
      sum += bytes.get(at);
    }
    keep(from < to ? sum + bytes.get(from) : 0);
  }

  public void add(ByteBuffer bytes, int from, int to) {
    ranges.add(new Range(bytes, from, to));
  }

  /** Loads and forgets the ranges that were added. Their memory must still be there. */
  public void load() {
    // The first load from each page also misses the TLB, so those are overlapped first.
    int sum = 0;
    for (Range range : ranges) {
      sum += range.bytes.get(range.from);
    }
    keep(sum);
    for (Range range : ranges) {
      load(range.bytes, range.from, range.to);
    }
    ranges.clear();
  }
}
