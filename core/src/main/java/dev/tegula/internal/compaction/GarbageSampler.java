package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.spi.Span;
import java.util.function.Predicate;

/** Measures garbage. In hash order the first entries of a span are a fair sample of them all. */
public final class GarbageSampler {
  private static final int ENTRIES = 1000;
  private static final long MAX_BYTES = 16 << 20;

  private GarbageSampler() {}

  /** Returns the share of the bytes that no reader can see. The cursor must give every version. */
  public static double deadShare(
      EntryCursor cursor, Span span, Visibility visibility, Predicate<Entry> keepsTombstone) {
    ObsoleteEntryFilter entryFilter =
        new ObsoleteEntryFilter(visibility, keepsTombstone, blob -> {});
    byte[] last = span.last().toByteArray();
    long all = 0;
    long dead = 0;
    Entry entry = cursor.seek(span.first().toByteArray());
    for (int seen = 0;
        entry != null && entry.compareKey(last) <= 0 && seen < ENTRIES && all < MAX_BYTES;
        seen++) {
      long size = (long) Entry.OVERHEAD + entry.keyLength + entry.valueLength;
      all += size;
      dead += entryFilter.keeps(entry) ? 0 : size;
      entry = cursor.next();
    }
    return (double) dead / Math.max(1, all);
  }
}
