package dev.tegula.internal.backup;

import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.internal.io.Chunks;
import java.time.Duration;

/**
 * Limits the rate of one backup, check or restore, and reports its progress. One thread at a time.
 */
public final class Transfer {
  /** Receives the number of bytes processed so far, and the total. */
  public interface Listener {
    void advanced(long done, long total);
  }

  private static final int MIN_CHUNK = 4 << 10;

  private final long bytesPerSecond;
  private final Listener listener;
  private final long start = System.nanoTime();
  private long total;
  private long done;

  /** The time from the start that the bytes moved so far should have taken. */
  private double dueNanos;

  /** Takes {@code Long.MAX_VALUE} for no limit. */
  public Transfer(long bytesPerSecond, Listener listener) {
    this.bytesPerSecond = bytesPerSecond;
    this.listener = listener;
  }

  /**
   * Returns about a tenth of a second's worth, so that the rate is even and a closing store need
   * not wait long.
   */
  int chunkSize() {
    return (int) Longs.constrainToRange(bytesPerSecond / 10, MIN_CHUNK, Chunks.SIZE);
  }

  void begin(long bytes) {
    total = bytes;
    listener.advanced(0, total);
  }

  /** Counts bytes that did not have to be copied. */
  void skipped(long bytes) {
    done += bytes;
    listener.advanced(done, total);
  }

  /** Counts bytes that have been copied, and sleeps as needed to keep to the rate limit. */
  void moved(int bytes) {
    long elapsed = System.nanoTime() - start;
    double cost = bytes * 1e9 / bytesPerSecond;
    // A slow period earns credit for at most one chunk, or a burst would follow it.
    dueNanos = Math.max(dueNanos + cost, (double) elapsed);
    Uninterruptibles.sleepUninterruptibly(Duration.ofNanos((long) dueNanos - elapsed));
    skipped(bytes);
  }
}
