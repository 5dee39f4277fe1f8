package dev.tegula.internal.memtable;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Sorts {@link KeyNodes} four key bytes at a time, from the first byte at which they differ. So
 * most of the work compares numbers in one array, however long a prefix the keys share.
 */
final class KeySorter {
  /** From this many slots a radix sort is faster than comparing them. */
  private static final int RADIX_FROM = 128;

  private final KeyNodes nodes;

  /** A rank in the high 32 bits, and a node in the low 32. */
  private final long[] slots;

  private final long[] spare;

  private final Deque<Tie> ties = new ArrayDeque<>();

  /** Slots whose keys, padded with zeroes, are known to agree up to a depth. */
  private record Tie(int from, int to, int depth) {}

  private KeySorter(KeyNodes nodes, long[] slots) {
    this.nodes = nodes;
    this.slots = slots;
    this.spare = new long[slots.length];
  }

  /**
   * Returns the last {@code count} nodes up to {@code newest} in key order, each in the low 32 bits
   * of a slot.
   */
  static long[] sort(KeyNodes nodes, int newest, int count) {
    long[] slots = new long[count];
    int node = newest;
    for (int i = count - 1; i >= 0; i--) {
      slots[i] = Integer.toUnsignedLong(node);
      node = nodes.arena.follow(node, KeyNodes.EARLIER);
    }
    new KeySorter(nodes, slots).sort();
    return slots;
  }

  private void sort() {
    addTie(0, slots.length, 0);
    while (!ties.isEmpty()) {
      refine(ties.pop());
    }
  }

  private void addTie(int from, int to, int depth) {
    if (to - from > 1) {
      ties.push(new Tie(from, to, depth));
    }
  }

  /**
   * Sorts tied slots by the next four bytes that differ, or by length if all the keys have ended.
   */
  private void refine(Tie tie) {
    int depth = Math.max(tie.depth, sharedPrefix(tie));
    boolean ended = true;
    for (int i = tie.from; i < tie.to; i++) {
      ended &= nodes.keyLength(node(i)) <= depth;
      rank(i, nodes.head(node(i), depth) ^ Integer.MIN_VALUE);
    }
    for (int i = tie.from; ended && i < tie.to; i++) {
      rank(i, nodes.keyLength(node(i)));
    }
    sortByRank(tie.from, tie.to);
    int start = tie.from;
    for (int i = start + 1; !ended && i <= tie.to; i++) {
      if (i == tie.to || (slots[i] ^ slots[start]) >>> 32 != 0) {
        addTie(start, i, depth + Integer.BYTES);
        start = i;
      }
    }
  }

  private void sortByRank(int from, int to) {
    if (to - from < RADIX_FROM) {
      Arrays.sort(slots, from, to);
      return;
    }
    long varying = 0;
    for (int i = from; i < to; i++) {
      varying |= slots[i] ^ slots[from];
    }
    for (int shift = Integer.SIZE; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((varying >>> shift & 0xFF) != 0) {
        sortByByte(from, to, shift);
      }
    }
  }

  /** A counting sort, which keeps the order of equal bytes. Ranks are signed. */
  private void sortByByte(int from, int to, int shift) {
    int[] starts = new int[256 + 1];
    for (int i = from; i < to; i++) {
      starts[byteOf(slots[i], shift) + 1]++;
    }
    for (int value = 1; value < starts.length; value++) {
      starts[value] += starts[value - 1];
    }
    for (int i = from; i < to; i++) {
      spare[starts[byteOf(slots[i], shift)]++] = slots[i];
    }
    System.arraycopy(spare, 0, slots, from, to - from);
  }

  private static int byteOf(long slot, int shift) {
    return (int) ((slot ^ Long.MIN_VALUE) >>> shift) & 0xFF;
  }

  private int sharedPrefix(Tie tie) {
    int shared = Integer.MAX_VALUE;
    for (int i = tie.from + 1; i < tie.to && shared > tie.depth; i++) {
      shared = Math.min(shared, nodes.sharedPrefix(node(tie.from), node(i)));
    }
    return shared;
  }

  private void rank(int slot, int rank) {
    slots[slot] = (long) rank << 32 | Integer.toUnsignedLong(node(slot));
  }

  private int node(int slot) {
    return (int) slots[slot];
  }
}
