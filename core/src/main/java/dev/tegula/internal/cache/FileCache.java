package dev.tegula.internal.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the total weight of the open {@link CachedFile}s, of any number of stores. Thread-safe.
 *
 * <p>Files are pinned as they are opened, until they fill a quarter of the capacity. A store of
 * ordinary size therefore pays nothing for the cache. The other files share the rest, and those
 * that are used least are evicted. An evicted file stays open, beyond the bound, only while it is
 * being read.
 */
public final class FileCache {
  private final AtomicLong pinnable;
  private final Cache<CachedFile<?>, CachedFile<?>.Lease> evictable;

  public FileCache(long capacity) {
    pinnable = new AtomicLong(capacity / 4);
    evictable =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(capacity - capacity / 4)
            .<CachedFile<?>, CachedFile<?>.Lease>weigher((file, lease) -> lease.charge.weight())
            .<CachedFile<?>, CachedFile<?>.Lease>removalListener(
                (file, lease, cause) -> requireNonNull(lease).close())
            .build();
  }

  boolean tryPin(int weight) {
    return pinnable.getAndUpdate(left -> left < weight ? left : left - weight) >= weight;
  }

  void unpin(int weight) {
    pinnable.addAndGet(weight);
  }

  void add(CachedFile<?> file, CachedFile<?>.Lease lease) {
    evictable.put(file, lease);
  }

  /** Records a use, which makes eviction less likely. */
  void touch(CachedFile<?> file) {
    var unused = evictable.getIfPresent(file);
  }

  void remove(CachedFile<?> file) {
    evictable.invalidate(file);
  }
}
