package dev.tegula.internal.background;

import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.values.ValueSet;
import dev.tegula.internal.view.View;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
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
 * is dead by that rule stays dead: every later snapshot is later than what killed it.
 *
 * @param live for each file, the size that it would have if it were packed
 * @param awaitingFlush how many of those bytes the memtables will make dead
 * @param meanValue the mean size of a live value
 */
record Survey(Map<ValueRun, Long> live, long awaitingFlush, long meanValue) {
  /** The snapshots must have been listed after the view was pinned. */
  static Survey of(View view, long visible, long[] snapshots, BooleanSupplier cancelled) {
    ValueSet values = view.stored().values();
    long[] bytes = new long[values.files().size()];
    long count = 0;
    long awaitingFlush = 0;
    Sieve flushed = Sieve.keepingTombstones(snapshots);
    Sieve all = Sieve.keepingTombstones(snapshots);
    EntryCursor cursor = view.cursor(visible, Direction.FORWARD);
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException();
      }
      boolean outlivesFlush = all.keeps(entry);
      if (entry.sequence <= view.stored().flushed()
          && flushed.keeps(entry)
          && entry.kind == Kind.ADDRESS) {
        long size = (long) Packer.OVERHEAD + entry.keyLength + entry.address().length();
        bytes[values.indexOf(entry.sequence)] += size;
        awaitingFlush += outlivesFlush ? 0 : size;
        count++;
      }
    }
    Map<ValueRun, Long> live = new HashMap<>();
    for (int i = 0; i < bytes.length; i++) {
      live.put(values.files().get(i).run(), bytes[i] == 0 ? 0 : bytes[i] + Packer.FILE_OVERHEAD);
    }
    return new Survey(live, awaitingFlush, Arrays.stream(bytes).sum() / Math.max(count, 1));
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

  /**
   * Returns the files to replace next, if any: all that are wholly dead, or else, while more than a
   * share of all bytes is dead, the deadest and its small neighbours.
   */
  List<ValueRun> victims(List<ValueRun> runs, double share, long maxBytes) {
    List<ValueRun> empty = runs.stream().filter(run -> liveIn(run) == 0).toList();
    if (!empty.isEmpty()
        || deadIn(runs) <= share * runs.stream().mapToLong(ValueRun::bytes).sum()) {
      return empty;
    }
    ValueRun deadest =
        Collections.max(
            runs, Comparator.comparingDouble(run -> (double) deadIn(run) / run.bytes()));
    int from = runs.indexOf(deadest);
    int to = from + 1;
    long room = maxBytes - liveIn(deadest);
    while (from > 0 && liveIn(runs.get(from - 1)) <= Math.min(room, maxBytes / 8)) {
      room -= liveIn(runs.get(--from));
    }
    while (to < runs.size() && liveIn(runs.get(to)) <= Math.min(room, maxBytes / 8)) {
      room -= liveIn(runs.get(to++));
    }
    return runs.subList(from, to);
  }
}
