package dev.tegula.internal.compaction;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.spi.Plan;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes the entries that survive a flush or merge as tables. A key's versions stay together. */
public final class CompactionOutputs {
  /** Keeps every table small enough to map in one piece. */
  private static final long MAX_RUN_BYTES = 1L << 30;

  private final EntryCursor cursor;
  private final ObsoleteEntryFilter filter;
  private final EntryConverter convert;
  private final BooleanSupplier cancelled;

  /** The entry that starts the next table, or null at the end. */
  private @Nullable Entry first;

  public CompactionOutputs(
      EntryCursor cursor,
      ObsoleteEntryFilter filter,
      EntryConverter convert,
      BooleanSupplier cancelled) {
    this.cursor = cursor;
    this.filter = filter;
    this.convert = convert;
    this.cancelled = cancelled;
  }

  /**
   * Adds the tables to an edit, telling {@code written} the size of each write.
   *
   * @throws CancellationException if it is cancelled meanwhile
   */
  public void write(List<Plan.Output> outputs, PendingEdit edit, LongConsumer written) {
    List<byte[]> starts = outputs.stream().map(output -> output.from().toByteArray()).toList();
    first = cursor.seek(null);
    while (first != null && !filter.keeps(first)) {
      first = advance();
    }
    for (int range = 0; first != null; ) {
      while (range + 1 < starts.size() && first.compareKey(starts.get(range + 1)) >= 0) {
        range++;
      }
      byte[] end = range + 1 < starts.size() ? starts.get(range + 1) : null;
      long target = Math.min(outputs.get(range).runBytes(), MAX_RUN_BYTES);
      edit.addTable(outputs.get(range), filter.swept(), written, table -> fill(table, target, end));
      convert.betweenTables();
    }
  }

  private void fill(TableWriter table, long targetBytes, byte @Nullable [] end) {
    table.add(convert.apply(requireNonNull(first)), true);
    Entry entry;
    for (entry = advance(); entry != null; entry = advance()) {
      ObsoleteEntryFilter.Verdict verdict = filter.judge(entry);
      boolean newKey = verdict == ObsoleteEntryFilter.Verdict.KEEP_AS_NEWEST;
      if (newKey
          && (table.isFull(targetBytes, entry)
              || convert.isFull()
              || (end != null && entry.compareKey(end) >= 0))) {
        break;
      }
      if (verdict != ObsoleteEntryFilter.Verdict.DROP) {
        table.add(convert.apply(entry), newKey);
      }
    }
    first = entry;
  }

  private @Nullable Entry advance() {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
    return cursor.next();
  }
}
