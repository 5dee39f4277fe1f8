package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.Bytes;
import java.nio.ByteBuffer;

/**
 * The layout of a memtable's keys. Values live in another arena, so a search touches little memory.
 *
 * <pre>
 *                     address
 *                        v
 * ... tower | earlier u32 | versions u32 | chain u32 | hash u32 | key length u24, height u8 | key, padded to 8
 * </pre>
 *
 * <p>The tower of skip list links grows downwards. The links, {@code versions} and {@code chain}
 * are addresses, and so is {@code earlier}, which points to the node that was added before this
 * one.
 */
final class KeyNodes implements AutoCloseable {
  static final int EARLIER = -4;
  static final int VERSIONS = 0;
  static final int CHAIN = 4;
  private static final int HASH = 8;
  private static final int LENGTH_AND_HEIGHT = 12;
  private static final int KEY = 16;

  final Arena arena;

  KeyNodes(Arena arena) {
    this.arena = arena;
  }

  /** Returns the field of a node that holds its successor at a level of the skip list. */
  static int link(int level) {
    return EARLIER - Integer.BYTES * (level + 1);
  }

  /** Makes a node whose key is yet to be {@linkplain #setKey set}. */
  int create(int keyLength, int hash, int height, int version) {
    int towerWords = height / 2 + 1;
    int node = arena.allocate(Long.BYTES * towerWords + KEY + keyLength) + towerWords;
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    chunk.putInt(at + VERSIONS, version);
    chunk.putInt(at + CHAIN, 0);
    chunk.putInt(at + HASH, hash);
    chunk.putInt(at + LENGTH_AND_HEIGHT, keyLength << 8 | height);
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

  /** Returns a search key, zero-padded to a multiple of eight bytes as in a node. */
  static ByteBuffer pad(byte[] key) {
    ByteBuffer padded = Bytes.wrap(new byte[(key.length + 7) & ~7]);
    return padded.put(0, key);
  }

  int hash(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + HASH);
  }

  int height(int node) {
    return lengthAndHeight(node) & 0xFF;
  }

  int keyLength(int node) {
    return lengthAndHeight(node) >>> 8;
  }

  private int lengthAndHeight(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + LENGTH_AND_HEIGHT);
  }

  static int keyOffset(int node) {
    return Arena.offset(node) + KEY;
  }

  /** Returns the four key bytes at {@code depth}, a multiple of four, big-endian, zero-padded. */
  int word(int node, int depth) {
    return depth < keyLength(node)
        ? Integer.reverseBytes(arena.chunk(node).getInt(keyOffset(node) + depth))
        : 0;
  }

  /** Compares a node's key with a padded one. */
  int compare(int node, ByteBuffer key, int keyAt, int keyLength) {
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    int length = chunk.getInt(at + LENGTH_AND_HEIGHT) >>> 8;
    int shared = Math.min(length, keyLength);
    int i = 0;
    while (i < shared) {
      long x = chunk.getLong(at + KEY + i);
      long y = key.getLong(keyAt + i);
      if (x != y) {
        return Long.reverseBytes(x) + Long.MIN_VALUE < Long.reverseBytes(y) + Long.MIN_VALUE
            ? -1
            : 1;
      }
      i += Long.BYTES;
    }
    return length - keyLength;
  }

  int compare(int node, int other) {
    return compare(node, arena.chunk(other), keyOffset(other), keyLength(other));
  }

  boolean holds(int node, byte[] key) {
    return Bytes.compare(arena.chunk(node), keyOffset(node), keyLength(node), key, 0, key.length)
        == 0;
  }

  void readKey(int node, Entry into) {
    into.resizeKey(keyLength(node));
    arena.chunk(node).get(keyOffset(node), into.key, 0, into.keyLength);
  }

  @Override
  public void close() {
    arena.close();
  }
}
