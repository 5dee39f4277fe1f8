package dev.tegula.internal.upkeep;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.table.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * When enough of a run is dead, by expiry or range deletes, to be worth rewriting, going by a
 * sample.
 *
 * @param dueAt the time from which it is, by the range deletes on storage
 * @param awaitsFlush whether it would be now, if those in memtables counted too
 */
record GarbageEstimate(long dueAt, boolean awaitsFlush) {
  static final GarbageEstimate NONE = new GarbageEstimate(EntryKind.NEVER, false);

  /** The share of something that must be dead for upkeep to deal with it. */
  static final double WORTHWHILE = 0.3;

  private static final int PARTS = 32;

  private record Weight(long deadAt, boolean soonDead, long bytes) {}

  static GarbageEstimate of(Table table, Visibility version, Visibility all) {
    if (all.erases(table.run())) {
      return new GarbageEstimate(
          version.erases(table.run()) ? Long.MIN_VALUE : EntryKind.NEVER, true);
    }
    List<Weight> sample = new ArrayList<>();
    table.sample(
        PARTS,
        entry ->
            sample.add(
                new Weight(
                    version.hides(entry, version.oldest()) ? Long.MIN_VALUE : entry.expiry(),
                    all.hides(entry, all.oldest()),
                    (long) Entry.OVERHEAD
                        + entry.keyLength
                        + (entry.kind.isBlob() ? entry.handle().length() : entry.valueLength))));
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
