package dev.tegula.internal.memtable;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Entry;
import java.nio.ByteBuffer;

/**
 * The layout of a memtable's keys. Values live in another arena, so a search touches little memory.
 *
 * <pre>
 *        address
 *           v
 * ... tower | versions u32 | chain u32 | hash u32 | key length u24, height u8 | key, padded to 8
 * </pre>
 *
 * <p>The tower of skip list links grows downwards from the address. The links, {@code versions} and
 * {@code chain} are addresses. All else is fixed before the node is shared.
 */
final class Nodes implements AutoCloseable {
  static final int VERSIONS = 0;
  static final int CHAIN = 4;

  private static final int HASH = 8;
  private static final int SHAPE = 12;
  private static final int KEY = 16;

  final Arena arena = new Arena();

  /** Returns the field of a node that holds its successor at a level of the skip list. */
  static int link(int level) {
    return -Integer.BYTES * (level + 1);
  }

  int create(byte[] bytes, int keyAt, int keyLength, int hash, int height, int version) {
    int towerWords = (height + 1) / 2;
    int node = arena.allocate(Long.BYTES * towerWords + KEY + keyLength) + towerWords;
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    chunk.putInt(at + VERSIONS, version);
    chunk.putInt(at + CHAIN, 0);
    chunk.putInt(at + HASH, hash);
    chunk.putInt(at + SHAPE, keyLength << 8 | height);
    writePadded(bytes, keyAt, keyLength, chunk, at + KEY);
    return node;
  }

  /** Returns a key in the form that nodes hold it, to search with. */
  static ByteBuffer pad(byte[] key) {
    ByteBuffer padded = Bytes.wrap(new byte[(key.length + 7) & ~7]);
    return padded.put(0, key);
  }

  private static void writePadded(byte[] bytes, int from, int length, ByteBuffer into, int at) {
    for (int i = 0; i < length; i += Long.BYTES) {
      into.putLong(at + i, Long.reverseBytes(Bytes.head(bytes, from + i, from + length)));
    }
  }

  int hash(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + HASH);
  }

  int height(int node) {
    return shape(node) & 0xFF;
  }

  int keyLength(int node) {
    return shape(node) >>> 8;
  }

  private int shape(int node) {
    return arena.chunk(node).getInt(Arena.offset(node) + SHAPE);
  }

  static int keyOffset(int node) {
    return Arena.offset(node) + KEY;
  }

  /** Compares a node's key with a padded one. */
  int compare(int node, ByteBuffer key, int keyAt, int keyLength) {
    ByteBuffer chunk = arena.chunk(node);
    int at = Arena.offset(node);
    int length = chunk.getInt(at + SHAPE) >>> 8;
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

  boolean holds(int node, byte[] key) {
    return Bytes.compare(arena.chunk(node), keyOffset(node), keyLength(node), key, 0, key.length)
        == 0;
  }

  boolean sameKey(int node, int other) {
    return compare(node, arena.chunk(other), keyOffset(other), keyLength(other)) == 0;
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
