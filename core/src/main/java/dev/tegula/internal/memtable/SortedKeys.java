package dev.tegula.internal.memtable;

import java.util.ArrayList;
import java.util.List;

/**
 * The nodes of a memtable up to some moment, in a few {@link KeyTree}s. Immutable.
 *
 * <p>New keys go to the last tree. Adding a few keys to a large tree misses the cache for each, so
 * a tree that has grown large is left as it is, and cursors merge them all.
 */
record SortedKeys(List<KeyTree> trees, int size) {
  static final SortedKeys EMPTY = new SortedKeys(List.of(), 0);

  /**
   * A tree stops growing once it has this many keys and half as many as the earlier trees together,
   * so that there are few trees.
   */
  private static final int LARGE = 1 << 16;

  /** Adds the last {@code count} nodes up to {@code newest}. */
  SortedKeys with(KeyNodes nodes, int newest, int count) {
    KeyTree last = trees.isEmpty() ? null : trees.get(trees.size() - 1);
    List<KeyTree> next = new ArrayList<>(trees);
    if (last != null && last.size() < Math.max(LARGE, (size - last.size()) / 2)) {
      next.set(next.size() - 1, last.with(newest, count));
    } else {
      next.add(new KeyTree(nodes).with(newest, count));
    }
    return new SortedKeys(next, size + count);
  }
}
