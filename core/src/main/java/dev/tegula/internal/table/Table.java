package dev.tegula.internal.table;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Run;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run and its file, which is opened when first needed.
 *
 * <p>Any thread may read, while something else keeps the table from being closed: a pinned view, or
 * the claim of a compaction. The monitor guards opening and closing.
 */
public final class Table implements AutoCloseable {
  private final byte[] firstKey;
  private final byte[] lastKey;

  private final Run run;
  private final Supplier<TableReader> opener;
  private final @Nullable FilterSummary summary;
  private volatile @Nullable TableReader reader;

  Table(Run run, Supplier<TableReader> opener, @Nullable FilterSummary summary) {
    this.run = run;
    this.opener = opener;
    this.summary = summary;
    this.firstKey = run.span().first().toByteArray();
    this.lastKey = run.span().last().toByteArray();
  }

  public Run run() {
    return run;
  }

  /** Returns whether all the table's keys are before this one. */
  public boolean endsBefore(byte[] key, int length) {
    return Bytes.compare(lastKey, lastKey.length, key, length) < 0;
  }

  /** Returns whether the key is within the table's span. */
  public boolean spans(byte[] key, int length) {
    return Bytes.compare(firstKey, firstKey.length, key, length) <= 0 && !endsBefore(key, length);
  }

  /** Offers the lookup the newest version that it may see. */
  public void get(GetContext lookup) {
    if (spans(lookup.key, lookup.key.length)) {
      if (lookup.searched++ == 0) {
        lookup.firstSearched = run;
      }
      FilterSummary.Verdict verdict =
          summary == null ? FilterSummary.Verdict.UNKNOWN : summary.judge(run, lookup);
      if (verdict == FilterSummary.Verdict.ABSENT) {
        lookup.filterNegatives++;
      } else {
        search(lookup, verdict == FilterSummary.Verdict.LIKELY);
      }
    }
  }

  private void search(GetContext lookup, boolean likely) {
    TableReader open = reader();
    long before = lookup.found.sequence;
    try {
      if (!likely && !open.mayContain(lookup)) {
        lookup.filterNegatives++;
      } else if (open.search(lookup)) {
        lookup.filterPositives++;
        lookup.found.backing =
            lookup.found.sequence == before ? lookup.found.backing : open.backing();
      } else {
        lookup.filterFalsePositives++;
      }
      open.backing().requireIntact();
    } catch (RuntimeException | InternalError e) {
      open.backing().requireIntact();
      throw e;
    }
  }

  /** Visits the entries of up to so many parts, evenly spread. */
  public void sample(int parts, Consumer<Entry> visitor) {
    TableReader open = reader();
    int count = Math.min(parts, open.parts());
    open.backing()
        .guard(
            () -> {
              for (long i = 0; i < count; i++) {
                open.forEachIn((int) ((2 * i + 1) * open.parts() / (2L * count)), visitor);
              }
              return count;
            });
  }

  /** Returns a cursor over every version. */
  public EntryCursor cursor(Direction direction) {
    return reader().cursor(direction);
  }

  TableReader reader() {
    TableReader open = reader;
    return open == null ? open() : open;
  }

  private synchronized TableReader open() {
    TableReader open = reader;
    if (open == null) {
      open = opener.get();
      reader = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    TableReader open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }
}
