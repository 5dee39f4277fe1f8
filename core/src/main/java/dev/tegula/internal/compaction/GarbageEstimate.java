package dev.tegula.internal.compaction;

import com.google.common.math.LongMath;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.table.Table;
import dev.tegula.spi.Run;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * An estimate, from a sample, of when enough of a run's bytes will be dead to justify a rewrite.
 *
 * @param dueAt that time, counting only the range tombstones that have been flushed
 * @param awaitsFlush whether the run would be due now, if those in memtables counted too
 * @param deadShare the share that was dead already when it was sampled
 */
record GarbageEstimate(long dueAt, boolean awaitsFlush, double deadShare) {
  static final GarbageEstimate NONE = new GarbageEstimate(EntryKind.NEVER, false, 0);

  private static final int PARTS = 32;

  /**
   * A table is read in full if a value is this many times the mean entry size, since a sample could
   * miss the few values that hold most of its bytes.
   */
  private static final int SKEWED = 8;

  /** Times are rounded up to this many significant bits, which bounds how many there are. */
  private static final int TIME_BITS = 9;

  /**
   * Samples a table for entries that expire, are under a range tombstone, or pass a test.
   *
   * @param share the dead share that is worth a rewrite
   */
  static GarbageEstimate of(
      Table table, Visibility flushed, Visibility all, Predicate<Entry> replaced, double share) {
    Run run = table.run();
    if (all.erases(run)) {
      return new GarbageEstimate(flushed.erases(run) ? Long.MIN_VALUE : EntryKind.NEVER, true, 1);
    }
    NavigableMap<Long, Long> bytesByDeath = new TreeMap<>();
    AtomicLong soonDead = new AtomicLong();
    boolean skewed =
        RunNotes.hasBlobs(run)
            || RunNotes.of(run).largestInline() > SKEWED * run.bytes() / run.entries();
    table.sample(
        skewed ? Integer.MAX_VALUE : PARTS,
        entry -> {
          boolean dead = flushed.hides(entry, flushed.oldest()) || replaced.test(entry);
          long value = entry.kind.isBlob() ? entry.handle().length() : entry.valueLength;
          long bytes = value + entry.keyLength + Entry.OVERHEAD;
          bytesByDeath.merge(
              dead ? Long.MIN_VALUE : roundUp(entry.expiry(), flushed.now()), bytes, Long::sum);
          soonDead.addAndGet(all.hides(entry, all.oldest()) ? bytes : 0);
        });

    double total = (double) bytesByDeath.values().stream().mapToLong(Long::longValue).sum();
    double enough = share * total;
    long dead = 0;
    for (Map.Entry<Long, Long> death : bytesByDeath.entrySet()) {
      dead += death.getValue();
      if (dead >= enough) {
        return new GarbageEstimate(
            death.getKey(),
            soonDead.get() >= enough,
            bytesByDeath.getOrDefault(Long.MIN_VALUE, 0L) / total);
      }
    }
    return NONE;
  }

  private static long roundUp(long time, long now) {
    long ahead = Math.max(0, LongMath.saturatedSubtract(time, now));
    return time == EntryKind.NEVER
        ? time
        : LongMath.saturatedAdd(
            now, ahead | Math.max(0, (Long.highestOneBit(ahead) >>> TIME_BITS) - 1));
  }
}
