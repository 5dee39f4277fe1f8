package dev.tegula.internal.cache;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A file that is opened when it is needed, and that a {@link FileCache} may close in between.
 *
 * <p>Any thread may take a {@link Lease}. The monitor guards opening and closing, and is never held
 * during a call that could evict another file.
 *
 * <ol>
 *   <li>At most one reader is open at a time. It counts one reference for each user, and one for
 *       the cache. Whoever drops the last closes it, so eviction never disturbs a read.
 *   <li>A pinned reader is never evicted. It counts nothing, so its users write no shared memory.
 *   <li>The owner calls {@link #close} only when no thread can be reading.
 * </ol>
 */
public final class CachedFile<R> implements AutoCloseable {
  /** The cache that an open reader counts against, and its weight there. */
  public record Charge(FileCache cache, int weight) {}

  private final Supplier<R> opener;
  private final Consumer<R> closer;
  private final Function<R, Charge> charger;
  private volatile @Nullable Lease current;

  public CachedFile(Supplier<R> opener, Consumer<R> closer, Function<R, Charge> charger) {
    this.opener = opener;
    this.closer = closer;
    this.charger = charger;
  }

  /** Returns a lease on the reader, which stays open until the lease is closed. */
  public Lease acquire() {
    Lease lease = current;
    return lease != null && lease.tryRetain() ? lease : open();
  }

  /** Returns the reader if it is open and needs no lease. */
  public @Nullable R ifPinned() {
    Lease lease = current;
    return lease != null && lease.pinned ? lease.reader : null;
  }

  private Lease open() {
    Lease lease;
    synchronized (this) {
      lease = current;
      if (lease != null && lease.tryRetain()) {
        return lease;
      }
      closeReader(lease); // Its last user may not have got this far yet.
      R reader = opener.get();
      lease = new Lease(reader, charger.apply(reader));
      current = lease;
    }
    if (!lease.pinned) {
      lease.cache.add(lease);
    }
    return lease;
  }

  private synchronized void closeReader(@Nullable Lease lease) {
    if (lease != null && lease == current) {
      current = null;
      if (lease.pinned) {
        lease.cache.unpin(lease.weight);
      } else {
        lease.cache.remove(lease);
      }
      closer.accept(lease.reader);
    }
  }

  /** Closes the reader now, even if a lease on it was never closed. */
  @Override
  public synchronized void close() {
    closeReader(current);
  }

  /** An open reader, shared by its users. Close it once for each {@link #acquire}. */
  public final class Lease extends FileCache.Entry implements AutoCloseable {
    public final R reader;

    /** Whether the reader, and so its memory, outlives the lease. */
    public final boolean pinned;

    private final FileCache cache;

    /** At first these are the cache and the thread that opened the reader. */
    private final AtomicInteger references = new AtomicInteger(2);

    private Lease(R reader, Charge charge) {
      super(charge.weight);
      this.reader = reader;
      this.cache = charge.cache;
      this.pinned = charge.cache.tryPin(charge.weight);
    }

    private boolean tryRetain() {
      if (pinned) {
        return true;
      }
      used = true;
      return references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    @Override
    public void close() {
      if (!pinned && references.decrementAndGet() == 0) {
        closeReader(this);
      }
    }
  }
}
