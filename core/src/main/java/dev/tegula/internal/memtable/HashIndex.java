package dev.tegula.internal.memtable;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.util.CacheLines;
import dev.tegula.internal.util.DirectMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A chained hash table of a memtable's key nodes, for one writer and any number of readers.
 *
 * <p>A bucket is one word: the first node of a chain, and a 32-bit Bloom filter of the chain, so
 * that an absent key usually costs one cache miss. Readers follow chains without a lock, so nodes
 * are never rehashed. A table that fills is put behind a larger one instead, which takes all new
 * keys.
 */
final class HashIndex implements AutoCloseable {
  private static final VarHandle BUCKET =
      MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final int BYTES_PER_BUCKET = 256;
  private static final int MAX_BUCKETS = 1 << 24;
  private static final int GROWTH = 8;

  /**
   * The mean chain length at which a larger table is added. {@code MAX_LOAD} applies instead once
   * the table is sized for a full memtable.
   */
  private static final int LOAD = 4;

  private static final int MAX_LOAD = 16;
  private static final byte[] ZEROES = new byte[16 << 10];

  private final KeyNodes nodes;
  private final @Nullable HashIndex older;
  private final DirectMemory memory;
  private final ByteBuffer buckets;
  private final int mask;
  private final long bytes;
  private long keys;

  /**
   * Sizes the index for {@code memtableSize} bytes or for {@code keys} keys, whichever needs more
   * buckets.
   */
  HashIndex(
      KeyNodes nodes,
      @Nullable HashIndex older,
      long memtableSize,
      long keys,
      IntFunction<DirectMemory> allocator) {
    long wanted = Math.max(memtableSize / BYTES_PER_BUCKET, keys / 2 + 1);
    int count = (int) Long.highestOneBit(Math.min(wanted, MAX_BUCKETS));
    this.nodes = nodes;
    this.older = older;
    this.mask = count - 1;
    this.memory = allocator.apply(count * Long.BYTES);
    this.buckets = memory.bytes();
    this.bytes = buckets.capacity() + (older == null ? 0 : older.bytes);
    // In bulk, since a writer is waiting and this runs too seldom to be compiled.
    for (int at = 0; at < buckets.capacity(); at += ZEROES.length) {
      buckets.put(at, ZEROES, 0, Math.min(ZEROES.length, buckets.capacity() - at));
    }
  }

  /** Returns this index, or a larger one if more keys would make its chains long. */
  HashIndex withRoomFor(int more, long capacity, IntFunction<DirectMemory> allocator) {
    long size = (mask + 1L) * BYTES_PER_BUCKET;
    int load = 2 * size <= capacity ? LOAD : MAX_LOAD;
    return keys + more <= load * (mask + (long) MAX_LOAD)
        ? this
        : new HashIndex(nodes, this, Math.min(capacity, GROWTH * size), keys + more, allocator);
  }

  /** Prefetches a hash's bucket, so that other work can overlap the cache miss. */
  void prefetch(int hash) {
    CacheLines.keep(buckets.getLong(offset(hash)));
  }

  /** Adds a node and returns it, or returns the node that has its key already. */
  int insert(int fresh) {
    int hash = nodes.hash(fresh);
    for (HashIndex table = this; table != null; table = table.older) {
      for (int node = chain(table.buckets.getLong(table.offset(hash)), hash);
          node != 0;
          node = nodes.arena.follow(node, KeyNodes.CHAIN)) {
        if (nodes.hash(node) == hash && nodes.haveSameKey(node, fresh)) {
          return node;
        }
      }
    }
    long bucket = buckets.getLong(offset(hash));
    nodes.arena.prepare(fresh, KeyNodes.CHAIN, (int) bucket);
    BUCKET.setRelease(
        buckets, offset(hash), (bucket >>> 32 << 32) | bits(hash) | Integer.toUnsignedLong(fresh));
    keys++;
    return fresh;
  }

  /** Returns the node of a key, or zero. */
  int find(byte[] key, int hash) {
    int node = chain((long) BUCKET.getAcquire(buckets, offset(hash)), hash);
    while (node != 0 && !(nodes.hash(node) == hash && nodes.compare(node, key, key.length) == 0)) {
      node = nodes.arena.follow(node, KeyNodes.CHAIN);
    }
    return node != 0 || older == null ? node : older.find(key, hash);
  }

  /** Visits the nodes of evenly spaced buckets, each with its sampling weight. */
  void sample(int most, ObjIntConsumer<Integer> visitor) {
    int stride = Math.max(1, (mask + 1) / most);
    for (int bucket = 0; bucket <= mask; bucket += stride) {
      int first = (int) (long) BUCKET.getAcquire(buckets, offset(bucket));
      for (int node = first; node != 0; node = nodes.arena.follow(node, KeyNodes.CHAIN)) {
        visitor.accept(node, stride);
      }
    }
    if (older != null) {
      older.sample(most, visitor);
    }
  }

  private static int chain(long bucket, int hash) {
    return (~bucket & bits(hash)) == 0 ? (int) bucket : 0;
  }

  private int offset(int hash) {
    return (hash & mask) * Long.BYTES;
  }

  private static long bits(int hash) {
    return 1L << (32 + (hash >>> 27)) | 1L << (32 + (hash >>> 22 & 31));
  }

  long bytes() {
    return bytes;
  }

  @Override
  public void close() {
    memory.close();
    if (older != null) {
      older.close();
    }
  }
}
