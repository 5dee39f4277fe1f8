package dev.tegula.internal.cache;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Decoded blocks, on the heap and within a size, for one store or many. Thread-safe. */
public final class BlockCache {
  private static final int OVERHEAD = 200;

  private record Name(long table, int block) {}

  private final AtomicLong tables = new AtomicLong();
  private final Cache<Name, ByteBuffer> blocks;

  public BlockCache(long bytes) {
    blocks =
        CacheBuilder.newBuilder()
            .maximumWeight(bytes)
            .<Name, ByteBuffer>weigher((name, block) -> block.capacity() + OVERHEAD)
            .build();
  }

  /** Returns a number under which a newly opened table can keep its blocks. */
  public long newTable() {
    return tables.incrementAndGet();
  }

  public @Nullable ByteBuffer get(long table, int block) {
    return blocks.getIfPresent(new Name(table, block));
  }

  public void put(long table, int block, ByteBuffer decoded) {
    blocks.put(new Name(table, block), decoded);
  }
}
