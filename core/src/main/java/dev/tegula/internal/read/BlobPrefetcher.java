package dev.tegula.internal.read;

import dev.tegula.internal.blob.BlobSource;
import dev.tegula.internal.key.BlobHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Reads the blobs that one scan will soon need into the page cache, on several threads. The data is
 * thrown away and failures are ignored, since the scan reads each blob again itself.
 *
 * <p>The monitor guards the queue and the counts. The threads read under the scan's pin, so the
 * scan must close the prefetcher before it unpins. They end as soon as the queue is empty.
 */
final class BlobPrefetcher implements AutoCloseable {
  /** The kernel's own read-ahead does well enough with the rest of a longer value. */
  private static final int MAX_READ = 128 << 10;

  /** A budget may have few threads, so each is given back after this many reads. */
  private static final int MAX_TURNS = 256;

  record Request(BlobSource source, int keyLength, BlobHandle handle) {}

  private final Deque<Request> queue = new ArrayDeque<>();

  /** Once the prefetcher is closed, gets a permit for each read that ends. */
  private final Semaphore ended = new Semaphore(0);

  private final PrefetchBudget prefetch;
  private int threads;
  private int reading;
  private int cachedStreak;
  private boolean closed;

  BlobPrefetcher(PrefetchBudget prefetch) {
    this.prefetch = prefetch;
  }

  /** Queues a request {@code lead} entries ahead of the scan, and drops those it has passed. */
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
    byte[] scratch = {};
    int turn = 0;
    for (Request request = take(turn); request != null; request = take(++turn)) {
      int size = Math.min(request.keyLength + request.handle.length(), MAX_READ);
      long start = prefetch.scheduler().nanoTime();
      try {
        scratch = size > scratch.length ? new byte[size] : scratch;
        request.source.warm(request.handle, scratch, size);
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
