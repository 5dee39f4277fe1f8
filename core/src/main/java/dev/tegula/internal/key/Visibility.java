package dev.tegula.internal.key;

import dev.tegula.spi.Run;
import java.util.Arrays;

/**
 * What readers can still ask for, and so what a job may drop.
 *
 * @param snapshots the sequence numbers of the open snapshots, ascending, listed after the ranges
 *     were taken
 * @param now the earliest time that any reader goes by
 * @param complete the sequence number up to which no range delete is missing
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Visibility(
    KeyOrder order, long[] snapshots, long now, RangeTombstones ranges, long complete) {
  /** Returns the last write that every reader sees. */
  public long oldest() {
    return snapshots.length == 0 ? Long.MAX_VALUE : snapshots[0];
  }

  /** Snapshots cut history into stripes, numbered from the oldest. Returns that of a write. */
  public int stripeOf(long sequence) {
    int found = Arrays.binarySearch(snapshots, sequence);
    return found < 0 ? -found - 1 : found;
  }

  /** Returns the sequence number at which the earliest reader of a stripe reads. */
  public long endOf(int stripe) {
    return stripe < snapshots.length ? snapshots[stripe] : Long.MAX_VALUE;
  }

  /** Returns whether a range hides an entry from those who see up to a sequence number. */
  public boolean hides(Entry entry, long visible) {
    return ranges.hiding(entry.key, order.prefix(), entry.keyLength, entry.sequence, visible)
        != null;
  }

  /** Returns whether one range is seen to hide all of a run from every reader. */
  public boolean erases(Run run) {
    byte[] first = run.span().first().toByteArray();
    RangeTombstone range =
        order.isHashed()
            ? null
            : ranges.hiding(first, 0, first.length, run.newestSequence(), oldest());
    return range != null && range.endsAfter(run.span().last());
  }

  /** Returns this with nothing expired, for decisions that must hold if the clock is set back. */
  public Visibility timeless() {
    return new Visibility(order, snapshots, Long.MIN_VALUE, ranges, complete);
  }

  public Visibility withoutSnapshots() {
    return new Visibility(order, new long[0], now, ranges, complete);
  }

  public Visibility with(RangeTombstones others) {
    return new Visibility(order, snapshots, now, others, complete);
  }
}
