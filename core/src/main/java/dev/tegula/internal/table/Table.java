package dev.tegula.internal.table;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.spi.Run;
import org.jspecify.annotations.Nullable;

/**
 * A run and its file, which is opened when first needed.
 *
 * <p>Any thread may read, while something else keeps the table from being closed: a pinned view, or
 * the claim of a compaction. The monitor guards opening and closing.
 */
public final class Table implements AutoCloseable {
  final byte[] firstKey;
  final byte[] lastKey;

  private final Run run;
  private final TableFiles files;
  private volatile @Nullable TableReader reader;

  Table(Run run, TableFiles files) {
    this.run = run;
    this.files = files;
    this.firstKey = run.span().first().toByteArray();
    this.lastKey = run.span().last().toByteArray();
  }

  static int sharedPrefix(byte[] first, byte[] last) {
    return Bytes.sharedPrefix(first, 0, first.length, last, 0, last.length);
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
      reader().get(lookup);
    }
  }

  /** Returns a cursor over every version. */
  public EntryCursor cursor(Direction direction) {
    return new TableCursor(this, direction);
  }

  TableReader reader() {
    TableReader open = reader;
    return open == null ? open() : open;
  }

  private synchronized TableReader open() {
    TableReader open = reader;
    if (open == null) {
      open = files.openReader(this);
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
