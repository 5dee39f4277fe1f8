package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.Bytes;
import java.nio.ByteBuffer;

/**
 * The layout of a memtable's keys. Values live in another arena, so a search touches little memory.
 *
 * <pre>
 *            address
 *               v
 * earlier u32 | versions u32 | chain u32 | hash u32 | key length u32 | key, padded to 8
 * </pre>
 *
 * <p>The first three are addresses. {@code earlier} points to the node that was added before this
 * one.
 */
final class KeyNodes implements AutoCloseable {
  static final int EARLIER = -4;
  static final int VERSIONS = 0;
  static final int CHAIN = 4;
  private static final int HASH = 8;
  private static final int LENGTH = 12;
  private static final int KEY = 16;

  final Arena arena;

  KeyNodes(Arena arena) {
    this.arena = arena;
  }

  /** Makes a node whose key is yet to be {@linkplain #setKey set}. */
  int create(int keyLength, int hash, int version) {
    int node = arena.allocate(Long.BYTES + KEY + keyLength) + 1;
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    chunk.putInt(at + VERSIONS, version);
    chunk.putInt(at + CHAIN, 0);
    chunk.putInt(at + HASH, hash);
    chunk.putInt(at + LENGTH, keyLength);
    return node;
  }

  /** Sets a node's key to a user key, prefixed by its place in a hashed store. */
  void setKey(int node, KeyOrder order, byte[] bytes, int from, int to) {
    ByteBuffer chunk = arena.chunk(node);
    int at = keyOffset(node);
    if (order.isHashed()) {
      chunk.putLong(at, Long.reverseBytes(order.place(bytes, from, to)));
      at += Long.BYTES;
    }
    for (int i = from; i < to; i += Long.BYTES, at += Long.BYTES) {
      chunk.putLong(at, Long.reverseBytes(Bytes.head(bytes, i, to)));
    }
  }

  int hash(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + HASH);
  }

  int keyLength(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + LENGTH);
  }

  private static int keyOffset(int node) {
    return Arena.offset(node) + KEY;
  }

  /** Returns the four key bytes at {@code depth}, big-endian and zero-padded. */
  int head(int node, int depth) {
    int missing = Math.max(0, depth + Integer.BYTES - keyLength(node));
    return missing >= Integer.BYTES
        ? 0
        : Integer.reverseBytes(arena.chunk(node).getInt(keyOffset(node) + depth - missing))
            << (Byte.SIZE * missing);
  }

  /** Returns the length of the prefix that two nodes' keys share. */
  int sharedPrefix(int node, int other) {
    ByteBuffer chunk = arena.chunk(node);
    ByteBuffer otherChunk = arena.chunk(other);
    int most = Math.min(keyLength(node), keyLength(other));
    for (int i = 0; i < most; i += Long.BYTES) {
      long difference =
          chunk.getLong(keyOffset(node) + i) ^ otherChunk.getLong(keyOffset(other) + i);
      if (difference != 0) {
        return Math.min(most, i + Long.numberOfTrailingZeros(difference) / Byte.SIZE);
      }
    }
    return most;
  }

  boolean haveSameKey(int node, int other) {
    return keyLength(node) == keyLength(other) && sharedPrefix(node, other) == keyLength(node);
  }

  int compare(int node, byte[] key, int length) {
    return Bytes.compare(arena.chunk(node), keyOffset(node), keyLength(node), key, 0, length);
  }

  /**
   * Prefetches a node with a key of usual length, and returns a value that depends on the loads.
   */
  int touch(int node) {
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    return chunk.get(at) + chunk.get(Math.min(chunk.limit() - 1, at + 63));
  }

  void readKey(int node, Entry into) {
    into.resizeKey(keyLength(node));
    Bytes.copy(arena.chunk(node), keyOffset(node), into.key, 0, into.keyLength);
  }

  @Override
  public void close() {
    arena.close();
  }
}
