package dev.tegula.internal.budget;

import dev.tegula.internal.compression.BlockCache;
import dev.tegula.internal.threads.Pool;

/** The threads and memory that some stores share. */
public record Commons(Pool threads, MemoryPool memtables, BlockCache blocks) {
  /** Gives an eighth of the memory to decoded blocks, and the rest to memtables. */
  public static Commons of(long memory, int threads) {
    return new Commons(
        new Pool(threads), new MemoryPool(memory - memory / 8), new BlockCache(memory / 8));
  }
}
