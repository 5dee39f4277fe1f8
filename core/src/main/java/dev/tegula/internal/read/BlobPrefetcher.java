package dev.tegula.internal.read;

import dev.tegula.internal.blob.BlobSource;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.util.Locks;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Reads the blobs that one scan will soon need into the page cache, on several threads. The data is
 * thrown away and failures are ignored, since the scan reads each blob again itself.
 *
 * <p>The lock guards all state. The threads read under the scan's pin, so the scan must close the
 * prefetcher before it unpins. They end as soon as the queue is empty.
 */
final class BlobPrefetcher implements AutoCloseable {
  /** The kernel's own read-ahead does well enough with the rest of a longer value. */
  private static final int MAX_READ = 128 << 10;

  /** A budget may have few threads, so each is given back after this many reads. */
  private static final int MAX_TURNS = 256;

  record Request(BlobSource source, int keyLength, BlobHandle handle) {}

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition ended = lock.newCondition();
  private final Deque<Request> queue = new ArrayDeque<>();
  private final PrefetchBudget prefetch;
  private int threads;
  private int reading;
  private int cachedStreak;

  BlobPrefetcher(PrefetchBudget prefetch) {
    this.prefetch = prefetch;
  }

  private <T> T locked(Supplier<T> action) {
    try {
      lock.lock();
      return action.get();
    } finally {
      Locks.release(lock);
    }
  }

  /** Queues a request {@code lead} entries ahead of the scan, and drops those it has passed. */
  void add(Request request, int lead) {
    boolean needsThread = locked(() -> enqueue(request, lead));
    if (needsThread) {
      try {
        prefetch.scheduler().executeLong(this::work);
      } catch (RuntimeException | OutOfMemoryError e) {
        locked(this::retire); // The store is closing, or there is no thread to be had.
      }
    }
  }

  /** Returns whether another thread is needed, and has been granted. */
  private boolean enqueue(Request request, int lead) {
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
    for (int turn = 0; turn < MAX_TURNS; turn++) {
      Optional<Request> next = locked(this::take);
      if (next.isEmpty()) {
        return;
      }
      Request request = next.get();
      int size = Math.min(request.keyLength + request.handle.length(), MAX_READ);
      long start = prefetch.scheduler().nanoTime();
      try {
        scratch = size > scratch.length ? new byte[size] : scratch;
        request.source.warm(request.keyLength, request.handle, scratch);
      } catch (RuntimeException | Error e) {
        cancel();
      } finally {
        boolean slow = prefetch.wasSlow(start, size);
        locked(() -> finish(slow));
      }
    }
    locked(this::retire);
  }

  private Optional<Request> take() {
    if (queue.isEmpty()) {
      retire();
      return Optional.empty();
    }
    reading++;
    return Optional.of(queue.remove());
  }

  private boolean finish(boolean slow) {
    reading--;
    cachedStreak = slow ? 0 : cachedStreak + 1;
    ended.signalAll();
    return slow;
  }

  private int retire() {
    prefetch.threads().release();
    return --threads;
  }

  /** Returns whether the last {@code length} reads were all cached, and if so resets the count. */
  boolean takeCachedStreak(int length) {
    return locked(
        () -> {
          boolean reached = cachedStreak >= length;
          cachedStreak = reached ? 0 : cachedStreak;
          return reached;
        });
  }

  void cancel() {
    locked(() -> queue.removeIf(request -> true));
  }

  @Override
  public void close() {
    cancel();
    locked(
        () -> {
          while (reading > 0) {
            Locks.awaitBriefly(ended);
          }
          return true;
        });
  }
}
