package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.util.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A leaf of a {@link KeyTree}. Immutable.
 *
 * <p>Its <em>fences</em> are its own first key and that of the next page, except that zero stands
 * for either end of the tree. All keys that belong between them share their prefix, and a slot
 * holds the four key bytes after that, its <em>head</em>. So a search seldom has to visit a node.
 */
final class KeyPage {
  private static final int MAX_SLOTS = 128;

  /** The prefix of slots that have no heads yet. */
  private static final int UNKNOWN = -1;

  private final KeyNodes nodes;

  /** A head in the high 32 bits, and a node in the low 32. */
  private final long[] slots;

  private final int prefix;

  private KeyPage(KeyNodes nodes, long[] slots, int prefix) {
    this.nodes = nodes;
    this.slots = slots;
    this.prefix = prefix;
  }

  /** Returns the pages of all of a tree's nodes, which are sorted. */
  static List<KeyPage> allOf(KeyNodes nodes, long[] sorted) {
    return new KeyPage(nodes, sorted, UNKNOWN).split(0, 0);
  }

  /** Cuts a page, with these fences, into equal ones that are not too large. */
  List<KeyPage> split(int lower, int upper) {
    int count = (slots.length - 1) / MAX_SLOTS + 1;
    List<KeyPage> pages = new ArrayList<>(count);
    for (long page = 0; page < count; page++) {
      int from = (int) (page * slots.length / count);
      int to = (int) ((page + 1) * slots.length / count);
      pages.add(part(from, to, from == 0 ? lower : node(from), to == size() ? upper : node(to)));
    }
    return pages;
  }

  private KeyPage part(int from, int to, int lower, int upper) {
    int shared = lower == 0 || upper == 0 ? 0 : nodes.sharedPrefix(lower, upper);
    KeyPage part = new KeyPage(nodes, Arrays.copyOfRange(slots, from, to), shared);
    for (int i = 0; shared != prefix && i < part.size(); i++) {
      part.slots[i] = part.slotOf(part.node(i));
    }
    return part;
  }

  private long slotOf(int node) {
    return (long) nodes.head(node, prefix) << 32 | Integer.toUnsignedLong(node);
  }

  boolean isOverfull() {
    return slots.length > MAX_SLOTS;
  }

  int size() {
    return slots.length;
  }

  int node(int slot) {
    return (int) slots[slot];
  }

  /**
   * Returns how many slots come before a key that is within the fences. The search starts at {@code
   * atLeast}.
   */
  int lowerBound(byte[] key, int length, int atLeast) {
    long head = Bytes.head(key, prefix, length) >>> 32;
    int low = atLeast;
    int high = slots.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      long other = slots[middle] >>> 32;
      if (other < head || (other == head && nodes.compare(node(middle), key, length) < 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns a page that also has a range of new nodes, which are sorted and within the fences. */
  KeyPage with(long[] added, int from, int to, Entry scratch) {
    long[] merged = new long[slots.length + to - from];
    int copied = 0;
    for (int i = from; i < to; i++) {
      nodes.readKey((int) added[i], scratch);
      int before = lowerBound(scratch.key, scratch.keyLength, copied);
      System.arraycopy(slots, copied, merged, copied + i - from, before - copied);
      merged[before + i - from] = slotOf((int) added[i]);
      copied = before;
    }
    System.arraycopy(slots, copied, merged, copied + to - from, slots.length - copied);
    return new KeyPage(nodes, merged, prefix);
  }
}
