package dev.tegula.internal.cache;

import com.google.common.primitives.Longs;
import dev.tegula.internal.util.KeyHash;
import dev.tegula.internal.util.ReusableBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decoded blocks, on the heap and within a size, for one store or many. Thread-safe: it is a few
 * {@link BlockRing}s, and no thread ever waits for another.
 */
public final class BlockCache {
  private static final int MAX_RINGS = 16;
  private static final long LEAST_RING = 8 << 20;

  private final AtomicLong tables = new AtomicLong();
  private final BlockRing[] rings;

  /** Makes a cache of so many bytes, or of half the heap if that is less. */
  public BlockCache(long bytes) {
    long size = Math.min(bytes, Runtime.getRuntime().maxMemory() / 2);
    rings = new BlockRing[(int) Longs.constrainToRange(size / LEAST_RING, 1, MAX_RINGS)];
    Arrays.setAll(rings, i -> new BlockRing(size / rings.length));
  }

  /** Returns a number under which a newly opened table can keep its blocks. */
  public long newTable() {
    return tables.incrementAndGet();
  }

  /** Returns a copy of a block, if it is cached. Otherwise the buffer may hold anything. */
  public @Nullable ByteBuffer get(long table, int block, ReusableBuffer into) {
    long hash = hash(table, block);
    return ringOf(hash).get(hash, table, block, into);
  }

  /** Copies a block in from a heap buffer, unless another thread is writing to the same ring. */
  public void put(long table, int block, ByteBuffer decoded) {
    long hash = hash(table, block);
    ringOf(hash).put(hash, table, block, decoded);
  }

  /** Like {@link #put}, but only if no other block would be evicted. */
  public void putIfRoom(long table, int block, ByteBuffer decoded) {
    if (ringOf(hash(table, block)).hasRoomFor(decoded.limit())) {
      put(table, block, decoded);
    }
  }

  private static long hash(long table, int block) {
    long mixed = (table * KeyHash.GOLDEN + block) * KeyHash.GOLDEN;
    return (mixed ^ (mixed >>> 32)) * KeyHash.GOLDEN;
  }

  private BlockRing ringOf(long hash) {
    return rings[(int) (((hash >>> 16 & 0xFFFF) * rings.length) >>> 16)];
  }
}
