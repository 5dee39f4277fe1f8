package dev.tegula.internal.read;

import com.google.common.collect.Range;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.version.QuarantinedTable;
import dev.tegula.spi.Key;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keys that a quarantined table has lost. A scan that reaches them must fail, or it would skip
 * some.
 */
record LostRange(QuarantinedTable table, Range<Key> keys) {
  /** Returns the first such range that a reader meets in some bounds, or null. */
  static @Nullable LostRange first(ReadState state, long visible, UserIterator.Bounds bounds) {
    if (state.version().quarantined().isEmpty()) {
      return null;
    }
    Key from = Key.of(bounds.from());
    byte[] to = bounds.to();
    if (to != null && !from.isBefore(Key.of(to))) {
      return null;
    }
    Range<Key> scanned = to == null ? Range.atLeast(from) : Range.closedOpen(from, Key.of(to));
    RangeTombstones deleted = state.allRanges();
    Stream<LostRange> met =
        state.version().quarantined().stream()
            .filter(table -> table.quarantine().run().oldestSequence() <= visible)
            .flatMap(
                table ->
                    table
                        .quarantine()
                        .without(deleted, visible, state.order.isHashed())
                        .lost()
                        .asRanges()
                        .stream()
                        .filter(
                            keys ->
                                keys.isConnected(scanned) && !keys.intersection(scanned).isEmpty())
                        .map(keys -> new LostRange(table, keys)));
    return (bounds.direction() == Direction.FORWARD
            ? met.min(Comparator.comparing(lost -> lost.keys.lowerEndpoint()))
            : met.max(Comparator.comparing(lost -> lost.keys.upperEndpoint())))
        .orElse(null);
  }

  /** Returns the key at which a scan in a direction reaches the range. */
  byte[] edge(Direction direction) {
    return (direction == Direction.FORWARD ? keys.lowerEndpoint() : keys.upperEndpoint())
        .toByteArray();
  }
}
