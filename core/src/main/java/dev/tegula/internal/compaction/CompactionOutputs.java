package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The new tables of one flush or merge. They belong to it, and closing it deletes them, until they
 * are {@linkplain #release released} to be committed.
 */
public final class CompactionOutputs implements AutoCloseable {
  /** Keeps every table mappable in one piece. */
  private static final long MAX_RUN_BYTES = 1L << 30;

  /** A finished table, the level that it is meant for, and how to remove it once it is closed. */
  public record Product(int level, Table table, Runnable abandon) {
    public Product in(int other) {
      return new Product(other, table, abandon);
    }
  }

  /** Entries, what decides which of them survive, and what is then done to each. */
  public record Source(
      EntryCursor cursor, ObsoleteEntryFilter entryFilter, UnaryOperator<Entry> convert) {
    public static Source of(EntryCursor cursor, ObsoleteEntryFilter entryFilter) {
      return new Source(cursor, entryFilter, UnaryOperator.identity());
    }
  }

  private final TableFiles files;
  private final LongSupplier ids;
  private final LongConsumer counter;
  private final BooleanSupplier cancelled;
  private final List<Runnable> undo = new ArrayList<>();
  private final List<Product> products = new ArrayList<>();

  /** Creates a rewrite that numbers tables by {@code ids} and tells {@code counter} their bytes. */
  public CompactionOutputs(
      TableFiles files, LongSupplier ids, LongConsumer counter, BooleanSupplier cancelled) {
    this.files = files;
    this.ids = ids;
    this.counter = counter;
    this.cancelled = cancelled;
  }

  /**
   * Streams what survives the sieve into synced tables, never parting the versions of a key.
   *
   * @throws CancellationException if it is cancelled meanwhile
   */
  public void write(Source source, List<Plan.Output> outputs) {
    List<byte[]> starts = outputs.stream().map(output -> output.from().toByteArray()).toList();
    int range = 0;
    Entry entry = source.cursor.seek(null);
    while (entry != null && source.entryFilter.judge(entry) == ObsoleteEntryFilter.Verdict.DROP) {
      entry = advance(source);
    }
    while (entry != null) {
      while (range + 1 < starts.size() && entry.compareKey(starts.get(range + 1)) >= 0) {
        range++;
      }
      byte[] end = range + 1 < starts.size() ? starts.get(range + 1) : null;
      entry = writeTable(entry, source, outputs.get(range), end);
    }
  }

  /** Writes one table from a surviving key on, and returns the entry that starts the next. */
  private @Nullable Entry writeTable(
      Entry first, Source source, Plan.Output output, byte @Nullable [] end) {
    long id = ids.getAsLong();
    long target = Math.min(output.runBytes(), MAX_RUN_BYTES);
    long file = TableFiles.fileOf(id, output);
    long endBefore = files.endOf(file);
    Runnable abandon = () -> files.abandon(file, endBefore);
    undo.add(abandon);
    files.retain(file);
    Entry entry;
    Run run;
    try (TableOutput out = files.create(id, output, source.entryFilter.swept(), counter)) {
      TableWriter writer = files.factory.writer(out);
      writer.add(source.convert.apply(first), true);
      for (entry = advance(source); entry != null; entry = advance(source)) {
        ObsoleteEntryFilter.Verdict verdict = source.entryFilter.judge(entry);
        boolean newKey = verdict == ObsoleteEntryFilter.Verdict.KEEP_AS_NEWEST;
        if (newKey
            && (writer.isFull(target, entry) || (end != null && entry.compareKey(end) >= 0))) {
          break;
        }
        if (verdict != ObsoleteEntryFilter.Verdict.DROP) {
          writer.add(source.convert.apply(entry), newKey);
        }
      }
      run = writer.finish();
    }
    products.add(new Product(output.level(), files.open(run), abandon));
    return entry;
  }

  private @Nullable Entry advance(Source source) {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
    return source.cursor.next();
  }

  /** Hands the tables over to the caller. */
  public List<Product> release() {
    List<Product> released = List.copyOf(products);
    products.clear();
    undo.clear();
    return released;
  }

  @Override
  public void close() {
    products.forEach(product -> product.table().close());
    Cleanup.runAll(undo);
  }
}
