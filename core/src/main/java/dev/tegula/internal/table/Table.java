package dev.tegula.internal.table;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.run.RunReader;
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
  private final Supplier<RunReader> opener;
  private final @Nullable Summary summary;
  private volatile @Nullable RunReader reader;

  Table(Run run, Supplier<RunReader> opener, @Nullable Summary summary) {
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
  public void get(Lookup lookup) {
    if (spans(lookup.key, lookup.key.length)) {
      if (lookup.searched++ == 0) {
        lookup.firstSearched = run;
      }
      Summary.Verdict verdict =
          summary == null ? Summary.Verdict.UNKNOWN : summary.judge(run, lookup);
      if (verdict == Summary.Verdict.ABSENT) {
        lookup.filterNegatives++;
      } else {
        search(lookup, verdict == Summary.Verdict.LIKELY);
      }
    }
  }

  private void search(Lookup lookup, boolean likely) {
    RunReader open = reader();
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
    RunReader open = reader();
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

  RunReader reader() {
    RunReader open = reader;
    return open == null ? open() : open;
  }

  private synchronized RunReader open() {
    RunReader open = reader;
    if (open == null) {
      open = opener.get();
      reader = open;
    }
    return open;
  }

  @Override
  public synchronized void close() {
    RunReader open = reader;
    reader = null;
    if (open != null) {
      open.close();
    }
  }
}
