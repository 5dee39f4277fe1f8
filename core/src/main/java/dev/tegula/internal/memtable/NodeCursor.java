package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.util.CacheLines;
import org.jspecify.annotations.Nullable;

/** Walks a {@link KeyTree}, which is not empty, in one direction. The node zero is the end. */
final class NodeCursor {
  private static final int MAX_PREFETCH = 64;

  private final KeyTree tree;
  private final int step;
  private final KeyNodes nodes;
  private final VersionChains versions;

  private int page;
  private int slot;

  /** The steps since the last seek, and how many more are to nodes that have been prefetched. */
  private int steps;

  private int prefetched;

  NodeCursor(KeyTree tree, Direction direction, KeyNodes nodes, VersionChains versions) {
    this.tree = tree;
    this.step = direction == Direction.FORWARD ? 1 : -1;
    this.nodes = nodes;
    this.versions = versions;
  }

  /** Seeks as {@link EntryCursor#seek} does. */
  int seek(byte @Nullable [] key) {
    int last = tree.pages() - 1;
    page = key != null ? tree.pageOf(key, key.length, 0, last) : step > 0 ? 0 : last;
    KeyPage leaf = tree.page(page);
    int gap = key != null ? leaf.lowerBound(key, key.length, 0) : step > 0 ? 0 : leaf.size();
    slot = step > 0 ? gap - 1 : gap;
    steps = 0;
    prefetched = 0;
    return next();
  }

  int next() {
    slot += step;
    if (slot < 0 || slot == tree.page(page).size()) {
      page += step;
      if (page < 0 || page == tree.pages()) {
        return 0;
      }
      slot = step > 0 ? 0 : tree.page(page).size() - 1;
    }
    KeyPage leaf = tree.page(page);
    steps++;
    if (--prefetched <= 0) {
      prefetch(leaf);
    }
    return leaf.node(slot);
  }

  /**
   * Prefetches the next nodes and versions, which are scattered in memory, so that their cache
   * misses overlap. The distance grows with the steps taken since the last seek, so a short scan
   * loads little that it does not need.
   */
  private void prefetch(KeyPage leaf) {
    steps = Math.min(steps, MAX_PREFETCH);
    prefetched = Math.min(steps + 1, step > 0 ? leaf.size() - slot : slot + 1);
    int sum = 0;
    for (int i = 0; i < prefetched; i++) {
      sum += nodes.touch(leaf.node(slot + i * step));
    }
    for (int i = 0; i < prefetched; i++) {
      sum += versions.touch(nodes.arena.follow(leaf.node(slot + i * step), KeyNodes.VERSIONS));
    }
    CacheLines.keep(sum);
  }
}
