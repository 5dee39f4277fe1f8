package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.table.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * When expiry and range tombstones will have killed enough of a run to rewrite it, from a sample.
 *
 * @param dueAt that time, counting only the range tombstones that have been flushed
 * @param awaitsFlush whether the run would be due now, if those in memtables counted too
 */
record GarbageEstimate(long dueAt, boolean awaitsFlush) {
  static final GarbageEstimate NONE = new GarbageEstimate(EntryKind.NEVER, false);

  /** Clean-up rewrites data only if at least this share of it is dead. */
  static final double WORTHWHILE = 0.3;

  private static final int PARTS = 32;

  private record Weight(long deadAt, boolean soonDead, long bytes) {}

  static GarbageEstimate of(Table table, Visibility flushed, Visibility all) {
    if (all.erases(table.run())) {
      return new GarbageEstimate(
          flushed.erases(table.run()) ? Long.MIN_VALUE : EntryKind.NEVER, true);
    }
    List<Weight> sample = new ArrayList<>();
    table.sample(
        PARTS,
        entry -> {
          long deadAt = flushed.hides(entry, flushed.oldest()) ? Long.MIN_VALUE : entry.expiry();
          long value = entry.kind.isBlob() ? entry.handle().length() : entry.valueLength;
          long bytes = value + entry.keyLength + Entry.OVERHEAD;
          sample.add(new Weight(deadAt, all.hides(entry, all.oldest()), bytes));
        });
    double enough = WORTHWHILE * sample.stream().mapToLong(Weight::bytes).sum();
    boolean soon =
        sample.stream().filter(Weight::soonDead).mapToLong(Weight::bytes).sum() >= enough;
    sample.sort(Comparator.comparingLong(Weight::deadAt));
    long dead = 0;
    for (Weight weight : sample) {
      dead += weight.bytes;
      if (dead >= enough) {
        return new GarbageEstimate(weight.deadAt, soon);
      }
    }
    return NONE;
  }
}
