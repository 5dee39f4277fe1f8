package dev.tegula.internal.memtable;

import dev.tegula.internal.key.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Some nodes of a memtable, in key order: a copy-on-write B+-tree of two levels, on the heap.
 *
 * <p>Keys are added many at a time. They are sorted first, so that each page is copied once, which
 * costs a fraction of what adding them one by one would.
 */
final class KeyTree {
  private static final KeyPage[] NO_PAGES = {};

  private final KeyNodes nodes;
  private final KeyPage[] pages;
  private final int size;

  KeyTree(KeyNodes nodes) {
    this(nodes, NO_PAGES, 0);
  }

  private KeyTree(KeyNodes nodes, KeyPage[] pages, int size) {
    this.nodes = nodes;
    this.pages = pages;
    this.size = size;
  }

  int size() {
    return size;
  }

  int pages() {
    return pages.length;
  }

  KeyPage page(int index) {
    return pages[index];
  }

  /** Returns the page that a key belongs in, which must be from {@code first} to {@code last}. */
  int pageOf(byte[] key, int length, int first, int last) {
    int low = first;
    int high = last;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (nodes.compare(pages[middle].node(0), key, length) < 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private int fence(int page) {
    return page == 0 || page == pages.length ? 0 : pages[page].node(0);
  }

  /** Returns a tree that also has the last {@code count} nodes up to {@code newest}. */
  KeyTree with(int newest, int count) {
    long[] added = KeySorter.sort(nodes, newest, count);
    List<KeyPage> next = size == 0 ? KeyPage.allOf(nodes, added) : pagesWith(added);
    return new KeyTree(nodes, next.toArray(NO_PAGES), size + count);
  }

  private List<KeyPage> pagesWith(long[] added) {
    List<KeyPage> next = new ArrayList<>(Arrays.asList(pages));
    Entry key = new Entry();
    int page = -1;
    for (int from = 0; from < added.length; ) {
      nodes.readKey((int) added[from], key);
      page = pageOf(key.key, key.keyLength, page + 1, pages.length - 1);
      int to = page == pages.length - 1 ? added.length : endOf(page, added, from + 1, key);
      KeyPage merged = pages[page].with(added, from, to, key);
      int at = page + next.size() - pages.length;
      if (merged.isOverfull()) {
        next.remove(at);
        next.addAll(at, merged.split(fence(page), fence(page + 1)));
      } else {
        next.set(at, merged);
      }
      from = to;
    }
    return next;
  }

  /** Returns where the sorted nodes that belong in a page end. */
  private int endOf(int page, long[] added, int from, Entry scratch) {
    nodes.readKey(fence(page + 1), scratch);
    int end = from;
    while (end < added.length
        && nodes.compare((int) added[end], scratch.key, scratch.keyLength) < 0) {
      end++;
    }
    return end;
  }
}
