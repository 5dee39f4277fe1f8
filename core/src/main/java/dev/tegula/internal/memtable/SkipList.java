package dev.tegula.internal.memtable;

import dev.tegula.internal.entry.Direction;
import java.nio.ByteBuffer;

/**
 * Keeps {@link Nodes} in key order, one for each key, for any number of writers and readers.
 *
 * <p>Nodes are never removed. A node joins each level by compare-and-set, from the bottom up, so
 * level 0 decides which of two nodes with one key gets in, and the rest are only short cuts.
 */
final class SkipList {
  private static final int MAX_HEIGHT = 12;

  private final Nodes nodes;
  private final Arena arena;
  private final int head;

  SkipList(Nodes nodes) {
    this.nodes = nodes;
    this.arena = nodes.arena;
    this.head = nodes.create(new byte[0], 0, 0, 0, MAX_HEIGHT, 0);
    for (int level = 0; level < MAX_HEIGHT; level++) {
      arena.prepare(head, Nodes.link(level), 0);
    }
  }

  /** Returns a height from random bits. A quarter of the nodes at each level reach the next. */
  static int height(int random) {
    return Math.min(1 + Integer.numberOfTrailingZeros(random) / 2, MAX_HEIGHT);
  }

  /** Adds a node and returns it, or returns the node that has its key already. */
  int insert(int node) {
    return insert(node, MAX_HEIGHT - 1, head, 0);
  }

  /** Finds the node's place on the way down, and links it on the way back up. */
  private int insert(int node, int level, int from, int knownAfter) {
    ByteBuffer key = arena.chunk(node);
    int keyAt = Nodes.keyOffset(node);
    int keyLength = nodes.keyLength(node);
    int link = Nodes.link(level);
    boolean linkedBelow = level == 0;
    int previous = from;
    while (true) {
      int next = arena.follow(previous, link);
      int order = next == 0 || next == knownAfter ? 1 : nodes.compare(next, key, keyAt, keyLength);
      if (order < 0) {
        previous = next;
        continue;
      }
      if (order == 0) {
        return next;
      }
      if (!linkedBelow) {
        int holder = insert(node, level - 1, previous, next);
        if (holder != node || level >= nodes.height(node)) {
          return holder;
        }
        linkedBelow = true;
      }
      arena.prepare(node, link, next);
      if (arena.swap(previous, link, next, node)) {
        return node;
      }
    }
  }

  /** Returns the first node, or zero. */
  int first() {
    return next(head);
  }

  int next(int node) {
    return arena.follow(node, Nodes.link(0));
  }

  /** Returns the last node, or zero. */
  int last() {
    int node = head;
    for (int level = MAX_HEIGHT - 1; level >= 0; level--) {
      int link = Nodes.link(level);
      for (int next = arena.follow(node, link); next != 0; next = arena.follow(node, link)) {
        node = next;
      }
    }
    return node == head ? 0 : node;
  }

  int previous(int node) {
    return search(
        arena.chunk(node), Nodes.keyOffset(node), nodes.keyLength(node), Direction.REVERSE);
  }

  /** Returns the first node at or after the key, or in reverse the last before it, or zero. */
  int seek(byte[] key, Direction direction) {
    return search(Nodes.pad(key), 0, key.length, direction);
  }

  private int search(ByteBuffer key, int keyAt, int keyLength, Direction direction) {
    int before = head;
    int after = 0;
    int level = MAX_HEIGHT - 1;
    while (level >= 0) {
      int next = arena.follow(before, Nodes.link(level));
      if (next != 0 && next != after && nodes.compare(next, key, keyAt, keyLength) < 0) {
        before = next;
      } else {
        after = next;
        level--;
      }
    }
    if (direction == Direction.FORWARD) {
      return after;
    }
    return before == head ? 0 : before;
  }
}
