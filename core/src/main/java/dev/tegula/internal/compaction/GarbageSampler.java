package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.Visibility;
import dev.tegula.spi.Span;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Measures garbage. In hash order the first entries of a span are a fair sample of them all. */
public final class GarbageSampler {
  private static final int ENTRIES = 1000;
  private static final long MAX_BYTES = 16 << 20;

  private GarbageSampler() {}

  /**
   * Returns the share of the bytes that no reader can see, or that folding operands would save. The
   * cursor must give every version.
   */
  public static double deadShare(
      EntryCursor cursor,
      Span span,
      Visibility visibility,
      MergeOperator merger,
      Predicate<Entry> keepsTombstone) {
    ObsoleteEntryFilter filter = new ObsoleteEntryFilter(visibility, keepsTombstone, blob -> {});
    Sample sample = new Sample(cursor, span.last().toByteArray());
    EntryCursor folded = FoldingCursor.of(sample, visibility, merger);
    long kept = 0;
    for (Entry entry = folded.seek(span.first().toByteArray());
        entry != null;
        entry = folded.next()) {
      long size = sizeOf(entry);
      kept += filter.keeps(entry) ? size : 0;
    }
    return (double) Math.max(0, sample.bytes - kept) / Math.max(1, sample.bytes);
  }

  private static long sizeOf(Entry entry) {
    return (long) Entry.OVERHEAD + entry.keyLength + entry.valueLength;
  }

  /** Yields the first entries up to a key, and adds up their size. */
  private static final class Sample implements EntryCursor {
    private final EntryCursor source;
    private final byte[] last;
    private int seen;
    private long bytes;

    Sample(EntryCursor source, byte[] last) {
      this.source = source;
      this.last = last;
    }

    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      return counted(source.seek(key));
    }

    @Override
    public @Nullable Entry next() {
      return counted(source.next());
    }

    private @Nullable Entry counted(@Nullable Entry entry) {
      if (entry == null || entry.compareKey(last) > 0 || seen++ == ENTRIES || bytes >= MAX_BYTES) {
        return null;
      }
      bytes += sizeOf(entry);
      return entry;
    }
  }
}
