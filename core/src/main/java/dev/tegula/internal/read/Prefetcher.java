package dev.tegula.internal.read;

import dev.tegula.internal.blob.BlobSource;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.ReusableBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Reads what one scan or {@link MultiGet} will soon need into the page cache, on several threads.
 * The data is thrown away and failures are ignored, since the owner reads it all again itself.
 *
 * <p>The monitor guards the queue and the counts. The threads read under the owner's pin, so the
 * owner must close the prefetcher before it unpins. They end as soon as the queue is empty.
 */
final class Prefetcher implements AutoCloseable {

  /** The kernel's own read-ahead does well enough with the rest of a longer value. */
  private static final int MAX_READ = 128 << 10;

  /** A budget may have few threads, so each is given back after this many reads. */
  private static final int MAX_TURNS = 256;

  interface Request {
    /** Reads, and returns how many bytes. */
    int read(ReusableBuffer scratch);
  }

  private final Deque<Request> queue = new ArrayDeque<>();

  /** Once the prefetcher is closed, gets a permit for each read that ends. */
  private final Semaphore ended = new Semaphore(0);

  private final PrefetchBudget prefetch;
  private int threads;
  private int reading;
  private int cachedStreak;
  private boolean anySlow;
  private boolean closed;

  Prefetcher(PrefetchBudget prefetch) {
    this.prefetch = prefetch;
  }

  /** Returns a request for a blob. */
  static Request ofBlob(BlobSource source, int keyLength, BlobHandle handle) {
    int size = Math.min(keyLength + handle.length(), MAX_READ);
    return scratch -> {
      source.warm(handle, Bytes.arrayOf(scratch.take(size)), size);
      return size;
    };
  }

  /** Queues a request {@code lead} entries ahead of the owner, and drops those it has passed. */
  void add(Request request, int lead) {
    if (enqueue(request, lead)) {
      try {
        prefetch.scheduler().executeLong(this::work);
      } catch (RuntimeException | OutOfMemoryError e) {
        retire(); // The store is closing, or there is no thread to be had.
      }
    }
  }

  /** Returns whether another thread is needed, and has been granted. */
  private synchronized boolean enqueue(Request request, int lead) {
    queue.add(request);
    while (queue.size() > lead) {
      queue.remove();
    }
    boolean granted = queue.size() > threads - reading && prefetch.threads().tryAcquire();
    threads += granted ? 1 : 0;
    return granted;
  }

  private void work() {
    ReusableBuffer scratch = new ReusableBuffer();
    int turn = 0;
    for (Request request = take(turn); request != null; request = take(++turn)) {
      int size = 0;
      long start = prefetch.scheduler().nanoTime();
      try {
        size = request.read(scratch);
      } catch (RuntimeException | Error e) {
        cancel();
      } finally {
        finish(prefetch.wasSlow(start, size));
      }
    }
  }

  private synchronized @Nullable Request take(int turn) {
    if (queue.isEmpty() || turn == MAX_TURNS) {
      retire();
      return null;
    }
    reading++;
    return queue.remove();
  }

  private synchronized void finish(boolean slow) {
    reading--;
    anySlow |= slow;
    cachedStreak = slow ? 0 : cachedStreak + 1;
    ended.release(closed ? 1 : 0);
  }

  private synchronized void retire() {
    prefetch.threads().release();
    threads--;
  }

  /** Returns whether the last {@code length} reads were all cached, and if so resets the count. */
  synchronized boolean takeCachedStreak(int length) {
    boolean reached = cachedStreak >= length;
    cachedStreak = reached ? 0 : cachedStreak;
    return reached;
  }

  /** Returns whether any read has been slow. */
  synchronized boolean hasSlowReads() {
    return anySlow;
  }

  synchronized void cancel() {
    queue.clear();
  }

  @Override
  public void close() {
    int unfinished;
    synchronized (this) {
      queue.clear();
      closed = true;
      unfinished = reading;
    }
    ended.acquireUninterruptibly(unfinished);
  }
}
