package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.engine.SharedResources;

/**
 * Memory and background threads that any number of stores share, by setting it in their {@link
 * Options.Builder#budget options}. It is thread-safe and needs no closing: it holds no thread while
 * no store is open.
 *
 * <p>Seven eighths of the memory bound the stores' unflushed memtables, which are direct memory.
 * The rest is heap, for the cache of decompressed blocks, and is used only with compression.
 *
 * <p>The stores also share a table cache. It matters only for tables that are not mapped, as with
 * {@code read.mode=positional}, whose indexes and filters are held in direct memory. On top of the
 * budget, these may take half its size, or 32 MiB if that is more, up to a quarter of the JVM's
 * limit on direct memory.
 */
public final class Budget {
  private static final long MIN_MEMORY = 1 << 20;

  final SharedResources shared;

  private Budget(SharedResources shared) {
    this.shared = shared;
  }

  /** Returns a budget of at least 1 MiB and two threads. One thread is always left for flushes. */
  public static Budget of(long memoryBytes, int threads) {
    checkArgument(
        memoryBytes >= MIN_MEMORY, "A budget needs at least 1 MiB, not %s bytes.", memoryBytes);
    checkArgument(threads >= 2, "A budget needs at least 2 threads, not %s.", threads);
    return new Budget(SharedResources.of(memoryBytes, threads));
  }

  /** Returns the memory that unflushed memtables hold now. */
  public long memtableBytes() {
    return shared.memtables().used();
  }
}
