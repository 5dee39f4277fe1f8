package dev.tegula.internal.memtable;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.util.DirectMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * A chained hash table of a memtable's key nodes, for one writer and any number of readers.
 *
 * <p>A bucket is one word: the first node of a chain, and a 32-bit Bloom filter of the chain, so
 * that an absent key usually costs one cache miss.
 */
final class HashIndex implements AutoCloseable {
  private static final VarHandle BUCKET =
      MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final int BYTES_PER_BUCKET = 256;
  private static final int MAX_BUCKETS = 1 << 24;
  private static final int MAX_LOAD = 16;
  private static final byte[] ZEROES = new byte[16 << 10];

  private final KeyNodes nodes;
  private final DirectMemory memory;
  private final ByteBuffer buckets;
  private final int mask;

  /** Sizes the index for a memtable, or for its first batch if that has more keys. */
  HashIndex(KeyNodes nodes, long memtableSize, int keys, IntFunction<DirectMemory> allocator) {
    long wanted = Math.max(memtableSize / BYTES_PER_BUCKET, keys / 2 + 1);
    int count = (int) Long.highestOneBit(Math.min(wanted, MAX_BUCKETS));
    this.nodes = nodes;
    this.mask = count - 1;
    this.memory = allocator.apply(count * Long.BYTES);
    this.buckets = memory.bytes();
    // In bulk, since a writer is waiting and this runs too seldom to be compiled.
    for (int at = 0; at < buckets.capacity(); at += ZEROES.length) {
      buckets.put(at, ZEROES, 0, Math.min(ZEROES.length, buckets.capacity() - at));
    }
  }

  /** Returns whether chains would stay short with this many keys. */
  boolean suits(long keys) {
    return keys <= MAX_LOAD * (mask + (long) MAX_LOAD);
  }

  /** Adds a node and returns it, or returns the node that has its key already. */
  int insert(int fresh) {
    int hash = nodes.hash(fresh);
    long bucket = buckets.getLong(offset(hash));
    for (int node = chain(bucket, hash);
        node != 0;
        node = nodes.arena.follow(node, KeyNodes.CHAIN)) {
      if (nodes.hash(node) == hash && nodes.compare(node, fresh) == 0) {
        return node;
      }
    }
    nodes.arena.prepare(fresh, KeyNodes.CHAIN, (int) bucket);
    BUCKET.setRelease(
        buckets, offset(hash), (bucket >>> 32 << 32) | bits(hash) | Integer.toUnsignedLong(fresh));
    return fresh;
  }

  /** Returns the node of a key, or zero. */
  int find(byte[] key, int hash) {
    int node = chain((long) BUCKET.getAcquire(buckets, offset(hash)), hash);
    while (node != 0 && !(nodes.hash(node) == hash && nodes.holds(node, key))) {
      node = nodes.arena.follow(node, KeyNodes.CHAIN);
    }
    return node;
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
    return buckets.capacity();
  }

  @Override
  public void close() {
    memory.close();
  }
}
