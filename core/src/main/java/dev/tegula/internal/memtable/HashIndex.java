package dev.tegula.internal.memtable;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.bytes.DirectMemory;
import dev.tegula.internal.entry.Direction;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * Finds a key's node without a search, for gets and overwrites.
 *
 * <p>A bucket is one word, replaced by compare-and-set: the first node of a chain, and a 32-bit
 * Bloom filter of the chain, so that an absent key usually costs one cache miss. A node is added
 * once, after it is in the skip list, which also answers when a chain is too long to walk.
 */
final class HashIndex implements AutoCloseable {
  private static final VarHandle BUCKET =
      MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final int BYTES_PER_BUCKET = 256;
  private static final int MAX_BUCKETS = 1 << 22;

  /** Keys chosen to collide cost a search, and no more. */
  private static final int MAX_STEPS = 24;

  private final Nodes nodes;
  private final SkipList list;
  private final DirectMemory memory;
  private final ByteBuffer buckets;
  private final int mask;

  HashIndex(Nodes nodes, SkipList list, long memtableSize) {
    int count =
        (int)
            Long.highestOneBit(Math.min(Math.max(memtableSize / BYTES_PER_BUCKET, 1), MAX_BUCKETS));
    this.nodes = nodes;
    this.list = list;
    this.mask = count - 1;
    this.memory = new DirectMemory(count * Long.BYTES);
    this.buckets = memory.bytes();
    for (int i = 0; i < count; i++) {
      buckets.putLong(i * Long.BYTES, 0);
    }
  }

  void add(int node) {
    int hash = nodes.hash(node);
    long bucket;
    do {
      bucket = (long) BUCKET.getAcquire(buckets, offset(hash));
      nodes.arena.prepare(node, Nodes.CHAIN, (int) bucket);
    } while (!BUCKET.compareAndSet(
        buckets,
        offset(hash),
        bucket,
        (bucket >>> 32 << 32) | bits(hash) | Integer.toUnsignedLong(node)));
  }

  /** Returns the node of a key, or zero. */
  int find(byte[] key, int hash) {
    int node = chain(hash);
    for (int steps = 0; node != 0; node = nodes.arena.follow(node, Nodes.CHAIN)) {
      if (nodes.hash(node) == hash && nodes.holds(node, key)) {
        return node;
      }
      if (++steps == MAX_STEPS) {
        int found = list.seek(key, Direction.FORWARD);
        return found != 0 && nodes.holds(found, key) ? found : 0;
      }
    }
    return 0;
  }

  /** Returns the node that has the same key as a new one, or zero if a short walk finds none. */
  int twinOf(int fresh) {
    int hash = nodes.hash(fresh);
    int node = chain(hash);
    for (int steps = 0; node != 0 && steps < MAX_STEPS; steps++) {
      if (nodes.hash(node) == hash && nodes.sameKey(node, fresh)) {
        return node;
      }
      node = nodes.arena.follow(node, Nodes.CHAIN);
    }
    return 0;
  }

  /** Returns whether {@link #find} would now reach a node that is in the skip list. */
  boolean reaches(int target) {
    int node = chain(nodes.hash(target));
    for (int steps = 1; node != 0; steps++) {
      if (node == target || steps == MAX_STEPS) {
        return true;
      }
      node = nodes.arena.follow(node, Nodes.CHAIN);
    }
    return false;
  }

  private int chain(int hash) {
    long bucket = (long) BUCKET.getAcquire(buckets, offset(hash));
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
