package dev.tegula.internal.background;

import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.values.ValueSet;
import dev.tegula.internal.view.View;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * How much of each value file is still needed, by one pass over the keys of a view. The tree is
 * small when values are kept out of it, and the pass sees deletions that no compaction has met.
 *
 * <p>Only flushed writes count against a value, because a crash could undo the others. A value that
 * is dead by that rule stays dead: every later snapshot is later than what killed it. One that
 * expires dies only when a merge has made a tombstone of it, since the clock may be set back.
 *
 * @param live for each file, the size that it would have if it were packed
 * @param awaitingFlush how many of those bytes the memtables will make dead
 * @param bytesPerEntry the live bytes for each entry seen, which is what a write is expected to
 *     kill
 */
record Survey(Map<ValueRun, Long> live, long awaitingFlush, double bytesPerEntry) {
  /** The snapshots must have been listed after the view was pinned. */
  static Survey of(View view, long visible, Visibility visibility, BooleanSupplier cancelled) {
    ValueSet values = view.stored().values();
    long[] bytes = new long[values.files().size()];
    long count = 0;
    long awaitingFlush = 0;
    Sieve flushed = Sieve.keepingTombstones(visibility.timeless());
    Sieve all = Sieve.keepingTombstones(visibility.timeless().with(view.allRanges()));
    EntryCursor cursor = view.cursor(visible, Direction.FORWARD);
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException();
      }
      count++;
      boolean outlivesFlush = all.keeps(entry);
      if (entry.sequence <= view.stored().flushed()
          && flushed.keeps(entry)
          && entry.kind.isAddress()) {
        long size =
            (long) Packer.OVERHEAD
                + entry.keyLength
                - view.order.prefix()
                + entry.address().length();
        bytes[values.indexOf(entry.address().number())] += size;
        awaitingFlush += outlivesFlush ? 0 : size;
      }
    }
    Map<ValueRun, Long> live = new HashMap<>();
    for (int i = 0; i < bytes.length; i++) {
      live.put(values.files().get(i).run(), bytes[i] == 0 ? 0 : bytes[i] + Packer.FILE_OVERHEAD);
    }
    return new Survey(
        live, awaitingFlush, (double) Arrays.stream(bytes).sum() / Math.max(count, 1));
  }

  /** Returns the live bytes of a file, all of them if it is newer than the survey. */
  long liveIn(ValueRun run) {
    return Math.min(run.bytes(), live.getOrDefault(run, run.bytes()));
  }

  long deadIn(ValueRun run) {
    return run.bytes() - liveIn(run);
  }

  long deadIn(List<ValueRun> runs) {
    return runs.stream().mapToLong(this::deadIn).sum();
  }
}
