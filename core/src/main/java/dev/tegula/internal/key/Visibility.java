package dev.tegula.internal.key;

import dev.tegula.spi.Run;
import java.util.Arrays;

/**
 * Which versions readers can still see, and so which a flush or compaction may drop.
 *
 * @param snapshots the sequence numbers of the open snapshots, ascending. They must be read after
 *     {@code ranges}
 * @param now the earliest time at which any reader evaluates expiry
 * @param complete the sequence number up to which {@code ranges} has every range tombstone
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Visibility(
    KeyOrder order, long[] snapshots, long now, RangeTombstones ranges, long complete) {
  /** Returns the highest sequence number that every reader sees. */
  public long oldest() {
    return snapshots.length == 0 ? Long.MAX_VALUE : snapshots[0];
  }

  /**
   * Returns the snapshot stripe of a sequence number. A stripe is the interval between two adjacent
   * snapshots, and the oldest is stripe 0.
   */
  public int stripeOf(long sequence) {
    int found = Arrays.binarySearch(snapshots, sequence);
    return found < 0 ? -found - 1 : found;
  }

  /** Returns the sequence number at which the earliest reader of a stripe reads. */
  public long endOf(int stripe) {
    return stripe < snapshots.length ? snapshots[stripe] : Long.MAX_VALUE;
  }

  /** Returns whether a range tombstone hides an entry from readers at {@code visible}. */
  public boolean hides(Entry entry, long visible) {
    return ranges.hiding(entry.key, order.prefix(), entry.keyLength, entry.sequence, visible)
        != null;
  }

  /** Returns true only if one range tombstone hides a whole table from every reader. */
  public boolean erases(Run run) {
    byte[] first = run.span().first().toByteArray();
    RangeTombstone range =
        order.isHashed()
            ? null
            : ranges.hiding(first, 0, first.length, run.newestSequence(), oldest());
    return range != null && range.endsAfter(run.span().last());
  }

  public Visibility withoutSnapshots() {
    return new Visibility(order, new long[0], now, ranges, complete);
  }

  public Visibility with(RangeTombstones others) {
    return new Visibility(order, snapshots, now, others, complete);
  }
}
