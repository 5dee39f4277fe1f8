package dev.tegula.internal.engine;

import dev.tegula.internal.cache.BlockCache;
import dev.tegula.internal.cache.TableCache;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.util.ThreadPool;

/** The threads, memory and caches that the stores of one budget share. */
public record SharedResources(
    ThreadPool threads, WriteBufferManager memtables, BlockCache blocks, TableCache tables) {
  /** Gives an eighth of the memory to decoded blocks, and the rest to memtables. */
  public static SharedResources of(long memory, int threads) {
    return new SharedResources(
        new ThreadPool(threads),
        new WriteBufferManager(memory - memory / 8),
        new BlockCache(memory / 8),
        TableCache.forBudget(memory));
  }
}
