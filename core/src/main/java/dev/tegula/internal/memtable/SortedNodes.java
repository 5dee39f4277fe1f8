package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Direction;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a memtable up to some moment, sorted all at once. That is several times cheaper than
 * keeping them in order, since most of it compares numbers in one array. Immutable.
 */
final class SortedNodes {
  private static final int AHEAD = 64;

  /** The node that was added last. */
  final int newest;

  private final KeyNodes nodes;

  /** Four key bytes in the high 32 bits, and the node's address in the low 32. */
  private final long[] slots;

  /** Slots whose keys are known to agree up to a depth. */
  private record Tie(int from, int to, int depth) {}

  /** Sorts {@code newest} and the nodes added before it, at most {@code most} in all. */
  SortedNodes(KeyNodes nodes, int newest, int most) {
    this.nodes = nodes;
    this.newest = newest;
    long[] found = new long[most];
    int count = 0;
    for (int node = newest; node != 0; node = nodes.arena.follow(node, KeyNodes.EARLIER)) {
      found[most - ++count] = Integer.toUnsignedLong(node);
    }
    slots = count == most ? found : Arrays.copyOfRange(found, most - count, most);
    Deque<Tie> ties = new ArrayDeque<>(List.of(new Tie(0, count, 0)));
    while (!ties.isEmpty()) {
      refine(ties.pop(), ties);
    }
  }

  /** Sorts tied slots by their next four key bytes, or by length if all the keys have ended. */
  private void refine(Tie tie, Deque<Tie> ties) {
    boolean ended = true;
    for (int i = tie.from; i < tie.to; i++) {
      ended &= nodes.keyLength(node(i)) <= tie.depth;
      rank(i, nodes.word(node(i), tie.depth) ^ Integer.MIN_VALUE);
    }
    for (int i = tie.from; ended && i < tie.to; i++) {
      rank(i, nodes.keyLength(node(i)));
    }
    Arrays.sort(slots, tie.from, tie.to);
    int start = tie.from;
    for (int i = start + 1; !ended && i <= tie.to; i++) {
      if (i == tie.to || (slots[i] ^ slots[start]) >>> 32 != 0) {
        if (i - start > 1) {
          ties.push(new Tie(start, i, tie.depth + Integer.BYTES));
        }
        start = i;
      }
    }
  }

  private void rank(int slot, int rank) {
    slots[slot] = (long) rank << 32 | Integer.toUnsignedLong(node(slot));
  }

  int size() {
    return slots.length;
  }

  int node(int slot) {
    return (int) slots[slot];
  }

  private int lowerBound(byte[] key) {
    ByteBuffer padded = KeyNodes.pad(key);
    int low = 0;
    int high = slots.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (nodes.compare(node(middle), padded, 0, key.length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns a cursor. Going forwards it prefetches, since nodes and versions are scattered. */
  NodeCursor cursor(Direction direction, VersionChains versions) {
    boolean forward = direction == Direction.FORWARD;
    return new NodeCursor() {
      private int slot;

      @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
      private int touched;

      private void prefetch() {
        int end = Math.min(slots.length, slot + AHEAD);
        int sum = 0;
        for (int i = slot; i < end; i++) {
          sum += nodes.hash(node(i));
        }
        for (int i = slot; i < end; i++) {
          sum += versions.touch(nodes.arena.follow(node(i), KeyNodes.VERSIONS));
        }
        touched = sum;
      }

      @Override
      public int seek(byte @Nullable [] key) {
        int gap = key != null ? lowerBound(key) : forward ? 0 : slots.length;
        slot = forward ? gap - 1 : gap;
        return next();
      }

      @Override
      public int next() {
        slot += forward ? 1 : -1;
        if (forward && slot % AHEAD == 0) {
          prefetch();
        }
        return 0 <= slot && slot < slots.length ? node(slot) : 0;
      }
    };
  }
}
