package dev.tegula.internal.key;

import dev.tegula.spi.Run;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable interval tree of range tombstones, laid out in an array sorted by start key. Each
 * subtree records its furthest end and its range of sequence numbers, so a search skips most.
 */
public final class RangeTombstones {
  public static final RangeTombstones EMPTY = new RangeTombstones(List.of());

  private static final Comparator<RangeTombstone> BY_START =
      (a, b) -> Arrays.compareUnsigned(a.from, b.from);

  private record Subtree(RangeTombstone furthest, long oldest, long newest) {
    Subtree and(@Nullable Subtree other) {
      if (other == null) {
        return this;
      }
      byte[] end = other.furthest.to;
      boolean further = end.length > 0 && furthest.endsAfter(end, 0, end.length);
      return new Subtree(
          further ? furthest : other.furthest,
          Math.min(oldest, other.oldest),
          Math.max(newest, other.newest));
    }
  }

  /** Keys from low to high, both at offset {@code skip}, and sequences in (after, upTo]. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Query(
      byte[] low,
      int lowEnd,
      byte @Nullable [] high,
      int highEnd,
      int skip,
      long after,
      long upTo) {}

  private final List<RangeTombstone> ranges;
  private final Subtree[] subtrees;

  private RangeTombstones(List<RangeTombstone> ranges) {
    this.ranges = ranges;
    this.subtrees = new Subtree[ranges.size()];
    index(0, ranges.size());
  }

  private @Nullable Subtree index(int from, int to) {
    if (from == to) {
      return null;
    }
    int middle = (from + to) >>> 1;
    RangeTombstone range = ranges.get(middle);
    subtrees[middle] =
        new Subtree(range, range.sequence, range.sequence)
            .and(index(from, middle))
            .and(index(middle + 1, to));
    return subtrees[middle];
  }

  public RangeTombstones with(List<RangeTombstone> more) {
    return more.isEmpty()
        ? this
        : new RangeTombstones(
            Stream.concat(ranges.stream(), more.stream()).sorted(BY_START).toList());
  }

  public RangeTombstones retaining(Predicate<RangeTombstone> needed) {
    List<RangeTombstone> kept = ranges.stream().filter(needed).toList();
    return kept.size() == ranges.size() ? this : new RangeTombstones(kept);
  }

  public List<RangeTombstone> list() {
    return ranges;
  }

  public boolean isEmpty() {
    return subtrees.length == 0;
  }

  /** Returns the highest sequence number, or zero. */
  public long newest() {
    return isEmpty() ? 0 : subtrees[subtrees.length >>> 1].newest;
  }

  /** Returns a tombstone that hides a version of a key from a reader at {@code visible}. */
  public @Nullable RangeTombstone hiding(byte[] key, int from, int to, long version, long visible) {
    return isEmpty()
        ? null
        : find(0, subtrees.length, new Query(key, to, key, to, from, version, visible));
  }

  /** Returns whether a tombstone up to a sequence number may hide anything in a table. */
  public boolean affect(Run run, boolean hashed, long upTo) {
    if (isEmpty()) {
      return false;
    }
    byte[] low = hashed ? new byte[0] : run.span().first().toByteArray();
    byte[] high = run.span().last().toByteArray();
    return find(
            0,
            subtrees.length,
            new Query(
                low,
                low.length,
                hashed ? null : high,
                high.length,
                0,
                RunNotes.sweptUpTo(run),
                upTo))
        != null;
  }

  private @Nullable RangeTombstone find(int from, int to, Query query) {
    if (from == to) {
      return null;
    }
    int middle = (from + to) >>> 1;
    Subtree subtree = subtrees[middle];
    if (subtree.newest <= query.after
        || subtree.oldest > query.upTo
        || !subtree.furthest.endsAfter(query.low, query.skip, query.lowEnd)) {
      return null;
    }
    RangeTombstone range = ranges.get(middle);
    if (query.high != null
        && Arrays.compareUnsigned(
                range.from, 0, range.from.length, query.high, query.skip, query.highEnd)
            > 0) {
      return find(from, middle, query);
    }
    if (query.after < range.sequence
        && range.sequence <= query.upTo
        && range.endsAfter(query.low, query.skip, query.lowEnd)) {
      return range;
    }
    RangeTombstone later = find(middle + 1, to, query);
    return later != null ? later : find(from, middle, query);
  }
}
