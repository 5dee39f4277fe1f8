package dev.tegula.internal.memtable;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Records the key of each write to a memtable, so that a scan can find the keys that have been
 * written since some moment without visiting the others. Recording starts only when a scan or a
 * transaction asks for it.
 *
 * <p>One thread writes. A reader may ask about any sequence number that has been published.
 */
final class WriteLog {
  /**
   * For each write, its sequence number less {@code first} in the high 32 bits, and its node.
   *
   * @param newestBefore the sequence number of the last point write before recording began
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Writes(long newestBefore, long first, long[] array) {}

  private final AtomicLong newest = new AtomicLong();
  private final AtomicInteger size = new AtomicInteger();
  private volatile boolean wanted;
  private volatile @Nullable Writes writes;

  void want() {
    if (!wanted) {
      wanted = true;
    }
  }

  /** Makes room for a batch, so that {@link #add} cannot fail. */
  void reserve(long firstSequence, int count) {
    if (wanted) {
      Writes log = writes;
      log = log == null ? new Writes(newest.getPlain(), firstSequence, new long[0]) : log;
      int length = size.getPlain() + count;
      if (length > log.array.length) {
        writes =
            new Writes(
                log.newestBefore, log.first, Arrays.copyOf(log.array, length + length / 2 + 64));
      }
    }
  }

  void add(long sequence, int node) {
    newest.setRelease(sequence);
    Writes log = writes;
    if (log != null) {
      log.array[size.getPlain()] = (sequence - log.first) << 32 | Integer.toUnsignedLong(node);
      size.setRelease(size.getPlain() + 1);
    }
  }

  /** Returns the sequence number of the last point write, or zero. */
  long newest() {
    return newest.getAcquire();
  }

  /**
   * Visits the node of each write in a range of sequence numbers. Returns false, and visits
   * nothing, if those writes were not recorded or there are more than {@code limit}.
   */
  boolean forEach(long from, long to, long limit, IntConsumer visitor) {
    want();
    long last = Math.min(to, newest());
    int count = size.getAcquire();
    Writes log = writes;
    if (log == null || from <= log.newestBefore || from > last) {
      return from > last;
    }
    // No node has the address zero, so neither search finds its key.
    int start = -Arrays.binarySearch(log.array, 0, count, Math.max(0, from - log.first) << 32) - 1;
    int end =
        -Arrays.binarySearch(log.array, 0, count, Math.max(0, last + 1 - log.first) << 32) - 1;
    if (end - start > limit) {
      return false;
    }
    for (int i = start; i < end; i++) {
      visitor.accept((int) log.array[i]);
    }
    return true;
  }
}
