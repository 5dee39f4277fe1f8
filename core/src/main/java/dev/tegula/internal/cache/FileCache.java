package dev.tegula.internal.cache;

import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.internal.util.Diagnostics;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the total weight of the open {@link CachedFile}s, of any number of stores.
 *
 * <p>Files are pinned as they are opened, until they fill a quarter of the capacity, so a store of
 * ordinary size pays nothing for the cache. The other files share the rest, under CLOCK eviction.
 * An evicted file stays open, beyond the bound, only while it is being read.
 *
 * <p>The monitor guards the list and the totals, and is not held while a file is closed. Each
 * update of the list makes no calls, so a reader's stack overflow cannot leave it half done. That
 * is why this is not Caffeine, whose write buffer then blocks every store of the process for good.
 */
public final class FileCache {
  /** An open file. While it may be evicted, it is in a circular list. */
  static class Entry {
    final int weight;

    /** Set by readers without a lock, since a lost update only changes the next victim. */
    boolean used;

    private Entry previous = this;
    private Entry next = this;

    Entry(int weight) {
      this.weight = weight;
    }

    /** Drops the cache's reference. */
    void close() {}
  }

  private final Entry head = new Entry(0);
  private final long evictable;
  private long pinnable;
  private long listed;

  public FileCache(long capacity) {
    pinnable = capacity / 4;
    evictable = capacity - pinnable;
  }

  synchronized boolean tryPin(int weight) {
    boolean fits = weight <= pinnable;
    pinnable -= fits ? weight : 0;
    return fits;
  }

  synchronized void unpin(int weight) {
    pinnable += weight;
  }

  /** Takes over a reference to a file, and evicts others to make room for it. */
  void add(Entry entry) {
    for (Entry victim = admit(entry); victim != null; victim = takeVictim()) {
      try {
        victim.close();
      } catch (RuntimeException e) {
        Diagnostics.log(WARNING, "Could not close a file that the cache has evicted.", e);
      }
    }
  }

  /** Returns the first victim. A file that could never fit must not push out all the others. */
  private synchronized @Nullable Entry admit(Entry entry) {
    if (entry.weight > evictable) {
      return entry;
    }
    append(entry);
    return takeVictim();
  }

  private synchronized @Nullable Entry takeVictim() {
    while (listed > evictable) {
      Entry oldest = head.next;
      remove(oldest);
      if (!oldest.used) {
        return oldest;
      }
      oldest.used = false;
      append(oldest);
    }
    return null;
  }

  private void append(Entry entry) {
    entry.previous = head.previous;
    entry.next = head;
    head.previous.next = entry;
    head.previous = entry;
    listed += entry.weight;
  }

  synchronized void remove(Entry entry) {
    listed -= entry.next == entry ? 0 : entry.weight;
    entry.previous.next = entry.next;
    entry.next.previous = entry.previous;
    entry.previous = entry;
    entry.next = entry;
  }
}
