package dev.tegula.cli.bench.device;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Which pages an operating system would have in its cache, and what it would read for a miss. It
 * holds no data. Thread-safe.
 */
final class CachedPages {
  static final int PAGE = 4 << 10;

  /** Bytes of one file that must come from the device. */
  record Miss(long position, long length) {}

  private record Page(long file, long number) {}

  /** Least recently used first. */
  private final Set<Page> pages = new LinkedHashSet<>();

  private final long capacity;
  private final int readAheadPages;

  CachedPages(long bytes, int readAheadBytes) {
    this.capacity = bytes / PAGE;
    this.readAheadPages = readAheadBytes / PAGE;
  }

  synchronized void add(long file, long position, long length) {
    for (long number = position / PAGE; number * PAGE < position + length; number++) {
      Page page = new Page(file, number);
      pages.remove(page);
      pages.add(page);
      if (pages.size() > capacity) {
        pages.remove(pages.iterator().next());
      }
    }
  }

  synchronized void remove(long file, long size) {
    for (long number = 0; number * PAGE < size; number++) {
      pages.remove(new Page(file, number));
    }
  }

  /**
   * Records a read from a file of {@code size} bytes. Returns the range that the device must read,
   * including read-ahead, or empty if every page is cached.
   */
  synchronized Optional<Miss> read(long file, long position, int length, long size) {
    long first = position / PAGE;
    long end = (position + length + PAGE - 1) / PAGE;
    while (first < end && pages.contains(new Page(file, first))) {
      first++;
    }
    add(file, position, length);
    if (first == end) {
      return Optional.empty();
    }
    long limit = Math.min(end + readAhead(file, first, end - first), (size + PAGE - 1) / PAGE);
    while (end < limit && !pages.contains(new Page(file, end))) {
      end++;
    }
    add(file, first * PAGE, (end - first) * PAGE);
    return Optional.of(new Miss(first * PAGE, (end - first) * PAGE));
  }

  /**
   * Returns the number of pages to read ahead. As in Linux, cached pages just before a miss
   * indicate a sequential reader, whose read-ahead then grows.
   */
  private long readAhead(long file, long missed, long wanted) {
    long before = 0;
    while (before < readAheadPages && pages.contains(new Page(file, missed - before - 1))) {
      before++;
    }
    return before > wanted ? Math.min(4 * before, readAheadPages) : 0;
  }
}
