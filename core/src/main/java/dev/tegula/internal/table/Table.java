package dev.tegula.internal.table;

import dev.tegula.internal.cache.CachedFile;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Run;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table's metadata and its file, which the table cache opens and closes. Any thread may read it,
 * while a pinned read state or a compaction's claim keeps it from being deleted.
 */
public final class Table implements AutoCloseable {
  private final byte[] firstKey;
  private final byte[] lastKey;

  private final Run run;
  final CachedFile<TableReader> file;
  private final @Nullable FilterSummary summary;

  Table(Run run, CachedFile<TableReader> file, @Nullable FilterSummary summary) {
    this.run = run;
    this.file = file;
    this.summary = summary;
    this.firstKey = run.span().first().toByteArray();
    this.lastKey = run.span().last().toByteArray();
  }

  public Run run() {
    return run;
  }

  /** Returns a table that takes over this one's open file, under other notes. */
  public Table with(Run.Notes notes) {
    return new Table(run.with(notes), file, summary);
  }

  public boolean spans(byte[] key, int length) {
    return Bytes.compare(firstKey, firstKey.length, key, length) <= 0
        && Bytes.compare(lastKey, lastKey.length, key, length) >= 0;
  }

  /**
   * Offers the get the newest version that it may see.
   *
   * <p>This is one long method on purpose. HotSpot inlines no method of over 325 bytes, so it
   * compiles the search of a table once, and not again inside each caller. A new JVM reaches full
   * speed seconds sooner.
   */
  public void get(GetContext lookup) {
    byte[] key = lookup.key;
    if (Bytes.compare(firstKey, firstKey.length, key, key.length) > 0
        || Bytes.compare(lastKey, lastKey.length, key, key.length) < 0) {
      return;
    }
    if (lookup.searched++ == 0) {
      lookup.firstSearched = run;
    }
    FilterSummary.Verdict verdict =
        summary == null ? FilterSummary.Verdict.UNKNOWN : summary.probe(run, lookup);
    if (verdict == FilterSummary.Verdict.ABSENT) {
      lookup.filterNegatives++;
      return;
    }
    try (var lease = file.acquire()) {
      TableReader reader = lease.reader;
      long before = lookup.found.sequence;
      try {
        if (verdict != FilterSummary.Verdict.LIKELY && !reader.mayContain(lookup)) {
          lookup.filterNegatives++;
          reader.content().requireIntact();
          return;
        }
        if (reader.search(lookup)) {
          lookup.filterPositives++;
        } else {
          lookup.filterFalsePositives++;
        }
        if (lookup.found.sequence != before) {
          lookup.found.backing = reader.content();
          if (!lease.pinned) {
            lookup.detachValue();
          }
        }
        reader.content().requireIntact();
      } catch (RuntimeException | InternalError e) {
        reader.content().requireIntact();
        throw e;
      }
    }
  }

  /** Returns its reader, if that is open and stays so as long as the table does. */
  public @Nullable TableReader pinnedReader() {
    return file.ifPinned();
  }

  /** Returns the outcome of some reads of the table, which is open meanwhile. */
  public <T> T read(Function<TableReader, T> reads) {
    try (var lease = file.acquire()) {
      return lease.reader.content().guard(() -> reads.apply(lease.reader));
    }
  }

  /** Returns whether the table's filter passes a key that is in its span. */
  public boolean mayContain(GetContext lookup) {
    FilterSummary.Verdict verdict =
        summary == null ? FilterSummary.Verdict.UNKNOWN : summary.probe(run, lookup);
    return verdict == FilterSummary.Verdict.UNKNOWN
        ? read(reader -> reader.mayContain(lookup))
        : verdict == FilterSummary.Verdict.LIKELY;
  }

  /** Returns what {@link LargeValues#sizeOf} does, or -1 if the table has no such list. */
  public int largeValueSize(long hash) {
    try (var lease = file.acquire()) {
      LargeValues listed = lease.reader.properties().largeValues();
      return listed == null ? -1 : lease.reader.content().guard(() -> listed.sizeOf(hash));
    }
  }

  /** Visits the entries of up to {@code parts} blocks or buckets, evenly spread. */
  public void sample(int parts, Consumer<Entry> visitor) {
    try (var lease = file.acquire()) {
      TableReader reader = lease.reader;
      int count = Math.min(parts, reader.parts());
      Supplier<Integer> reads =
          () -> {
            for (long i = 0; i < count; i++) {
              reader.forEachIn((int) ((2 * i + 1) * reader.parts() / (2L * count)), visitor);
            }
            return count;
          };
      reader.content().guard(reads);
    }
  }

  /** Returns a cursor over every version. The file stays open until the cursor is closed. */
  public EntryCursor cursor(Direction direction) {
    var lease = file.acquire();
    return leased(lease.reader.cursor(direction), lease);
  }

  /** Like {@link #cursor}, but for a user's scan, which may fill caches. */
  public EntryCursor scan(Direction direction) {
    var lease = file.acquire();
    return leased(lease.reader.scan(direction), lease);
  }

  private static EntryCursor leased(EntryCursor cursor, CachedFile<TableReader>.Lease lease) {
    return lease.pinned ? cursor : new LeasedCursor(cursor, lease);
  }

  @Override
  public void close() {
    file.close();
  }

  private record LeasedCursor(EntryCursor cursor, CachedFile<TableReader>.Lease lease)
      implements EntryCursor {
    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      return cursor.seek(key);
    }

    @Override
    public @Nullable Entry next() {
      return cursor.next();
    }

    @Override
    public void close() {
      lease.close();
    }
  }
}
