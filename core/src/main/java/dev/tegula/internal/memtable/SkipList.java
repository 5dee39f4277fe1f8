package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Direction;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@link KeyNodes} in key order, for one writer and any number of readers. Nodes are never
 * removed, and join each level from the bottom up, so the upper ones are only short cuts.
 */
final class SkipList {
  private static final int MAX_HEIGHT = 12;

  private final KeyNodes nodes;
  private final Arena arena;
  private final int head;

  /** The writer's scratch: the predecessor at each level of the node being inserted. */
  private final int[] before = new int[MAX_HEIGHT];

  /** Builds the list in one pass from nodes that are already sorted. */
  SkipList(KeyNodes nodes, SortedNodes sorted) {
    this.nodes = nodes;
    this.arena = nodes.arena;
    this.head = nodes.create(0, 0, MAX_HEIGHT, 0);
    for (int level = 0; level < MAX_HEIGHT; level++) {
      arena.prepare(head, KeyNodes.link(level), 0);
      before[level] = head;
    }
    for (int slot = 0; slot < sorted.size(); slot++) {
      int node = sorted.node(slot);
      link(node);
      Arrays.fill(before, 0, nodes.height(node), node);
    }
  }

  /** Returns a height from random bits. A quarter of the nodes at each level reach the next. */
  static int height(int random) {
    return Math.min(1 + Integer.numberOfTrailingZeros(random) / 2, MAX_HEIGHT);
  }

  /** Adds a node, whose key no other has. */
  void insert(int node) {
    searchFor(node, Direction.FORWARD, before);
    link(node);
  }

  private void link(int node) {
    for (int level = 0; level < nodes.height(node); level++) {
      int link = KeyNodes.link(level);
      arena.prepare(node, link, arena.follow(before[level], link));
      arena.publish(before[level], link, node);
    }
  }

  private int last() {
    int node = head;
    for (int level = MAX_HEIGHT - 1; level >= 0; level--) {
      int link = KeyNodes.link(level);
      for (int next = arena.follow(node, link); next != 0; next = arena.follow(node, link)) {
        node = next;
      }
    }
    return node == head ? 0 : node;
  }

  private int searchFor(int node, Direction direction, int @Nullable [] path) {
    return search(
        arena.chunk(node), KeyNodes.keyOffset(node), nodes.keyLength(node), direction, path);
  }

  /** Returns the first node at or after a padded key, or in reverse the last before it, or zero. */
  private int search(
      ByteBuffer key, int keyAt, int keyLength, Direction direction, int @Nullable [] path) {
    int previous = head;
    int after = 0;
    int level = MAX_HEIGHT - 1;
    while (level >= 0) {
      int next = arena.follow(previous, KeyNodes.link(level));
      if (next != 0 && next != after && nodes.compare(next, key, keyAt, keyLength) < 0) {
        previous = next;
      } else {
        if (path != null) {
          path[level] = previous;
        }
        after = next;
        level--;
      }
    }
    if (direction == Direction.FORWARD) {
      return after;
    }
    return previous == head ? 0 : previous;
  }

  NodeCursor cursor(Direction direction) {
    boolean forward = direction == Direction.FORWARD;
    return new NodeCursor() {
      private int node;

      @Override
      public int seek(byte @Nullable [] key) {
        if (key != null) {
          node = search(KeyNodes.pad(key), 0, key.length, direction, null);
        } else {
          node = forward ? arena.follow(head, KeyNodes.link(0)) : last();
        }
        return node;
      }

      @Override
      public int next() {
        node = forward ? arena.follow(node, KeyNodes.link(0)) : searchFor(node, direction, null);
        return node;
      }
    };
  }
}
