package dev.tegula.internal.memtable;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Which key each of a memtable's writes was to, so that a scan can find the keys that have been
 * written since some moment without visiting the others. It is kept only once a scan has asked.
 *
 * <p>One thread writes. A reader may ask about any sequence number that has been published.
 */
final class WriteLog {
  /**
   * The node of each write from {@code first} on, or zero for a range tombstone.
   *
   * @param newestBefore the last write to a single key before the log began
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Nodes(long newestBefore, long first, int[] array) {}

  private final AtomicLong newest = new AtomicLong();
  private volatile boolean wanted;
  private volatile @Nullable Nodes nodes;

  /** Makes room for a batch, so that {@link #add} cannot fail. */
  void reserve(long firstSequence, int count) {
    if (wanted) {
      Nodes log = nodes;
      log = log == null ? new Nodes(newest.getPlain(), firstSequence, new int[0]) : log;
      long length = firstSequence + count - log.first;
      if (length > log.array.length) {
        nodes =
            new Nodes(
                log.newestBefore,
                log.first,
                Arrays.copyOf(log.array, Math.toIntExact(length + length / 2 + 64)));
      }
    }
  }

  void add(long sequence, int node) {
    newest.setRelease(sequence);
    Nodes log = nodes;
    if (log != null) {
      log.array[(int) (sequence - log.first)] = node;
    }
  }

  /**
   * Visits the node of each write in a range of sequence numbers. Returns false, having visited
   * none, if they are unknown or exceed a limit.
   */
  boolean forEach(long from, long to, long limit, IntConsumer visitor) {
    if (!wanted) {
      wanted = true;
    }
    long last = Math.min(to, newest.getAcquire());
    Nodes log = nodes;
    if (log == null || from <= log.newestBefore) {
      return from > last;
    }
    long first = Math.max(from, log.first);
    if (last - first >= limit) {
      return false;
    }
    for (long sequence = first; sequence <= last; sequence++) {
      int node = log.array[(int) (sequence - log.first)];
      if (node != 0) {
        visitor.accept(node);
      }
    }
    return true;
  }
}
