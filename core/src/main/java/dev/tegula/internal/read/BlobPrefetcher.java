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
 * Brings one scan's coming values into the page cache, from several threads at once. It only ever
 * helps: what it reads is thrown away, and so are its failures.
 *
 * <p>The lock guards all state. Its threads read under the scan's pin, so the scan must close this
 * before it lets go. They end as soon as the queue is empty.
 */
final class BlobPrefetcher implements AutoCloseable {
  /** The kernel's own read-ahead does well enough with the rest of a longer value. */
  private static final int MAX_READ = 128 << 10;

  /** A thread may be one of a budget's few, so it goes to the back of the queue after this many. */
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

  /** Queues a request, and drops any that the scan, which is so far behind it, has passed. */
  void add(Request request, int lead) {
    boolean shortHanded = locked(() -> enqueue(request, lead));
    if (shortHanded) {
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

  /** Returns whether so many reads in a row found their value cached, and if so starts afresh. */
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
            Locks.nap(ended);
          }
          return true;
        });
  }
}
