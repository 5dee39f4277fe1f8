package dev.tegula.internal.read;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.RangeTombstone;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Key ranges in which scans have stepped over many dead entries and found no live one. Later scans
 * treat each as a range tombstone, and seek past it. Such a tombstone hides only entries that were
 * dead already, so no write makes it wrong.
 *
 * <p>Thread-safe. The list is replaced as a whole, and a lost update only costs a slow scan.
 */
final class EmptyRanges {
  private static final int MAX_RANGES = 256;

  /** A range whose entries before {@code range.sequence} are dead from {@code time} on. */
  record Empty(RangeTombstone range, long time) {}

  private volatile List<Empty> known = List.of();

  /** Returns a range that a reader may use, which hides an entry. */
  @Nullable Empty hiding(Entry entry, long visible, long time) {
    for (Empty empty : known) {
      RangeTombstone range = empty.range;
      if (range.sequence <= visible + 1 && empty.time <= time && range.hides(entry)) {
        return empty;
      }
    }
    return null;
  }

  /** Adds a range in place of those that it covers, or else of the oldest if there are too many. */
  void add(Empty added) {
    Stream<Empty> others = known.stream().filter(empty -> !covers(added.range, empty.range));
    known = Stream.concat(Stream.of(added), others).limit(MAX_RANGES).toList();
  }

  private static boolean covers(RangeTombstone outer, RangeTombstone inner) {
    boolean endsInside =
        outer.to.length == 0
            || (inner.to.length > 0 && Arrays.compareUnsigned(inner.to, outer.to) <= 0);
    return inner.sequence <= outer.sequence
        && Arrays.compareUnsigned(outer.from, inner.from) <= 0
        && endsInside;
  }
}
