package dev.tegula.internal.table.format;

import com.google.common.collect.Range;
import dev.tegula.internal.io.ContentReader;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.util.CacheLines;
import dev.tegula.spi.Key;
import java.util.function.Consumer;

/** An open table, safe for any number of threads until it is closed. */
public interface TableReader extends ContentReader {
  /** The parts of a table that a get reads in turn. Each says where the next is. */
  enum Stage {
    FILTER,
    INDEX,
    DATA
  }

  TableProperties properties();

  /** Returns false only if the table's filter rules out the key, which must be in its range. */
  boolean mayContain(GetContext lookup);

  /** Offers the get the newest version that it may see, and returns whether the key is here. */
  boolean search(GetContext lookup);

  /**
   * Adds the memory that a get will read in a stage. The earlier stages must have been asked for.
   */
  default void prefetch(Stage stage, GetContext lookup, CacheLines lines) {}

  /** Returns how many parts, such as blocks, can each be read alone. */
  int parts();

  /** Returns the part that would hold a key from within the span of a table in key order. */
  int partOf(byte[] key);

  /** Returns the size of the parts from one up to another. */
  long bytesOf(int fromPart, int toPart);

  /** Visits the entries of one part, in no fixed order. */
  void forEachIn(int part, Consumer<Entry> visitor);

  /** Returns a cursor for a background job. */
  EntryCursor cursor(Direction direction);

  /** Returns a cursor for a user, which may fill caches. */
  default EntryCursor scan(Direction direction) {
    return cursor(direction);
  }

  /** Returns a range that holds the keys of a part, unless they migrated there from another. */
  Range<Key> keysOf(int part);

  /** Returns a forward cursor that skips damaged parts, and reports the keys that they may hold. */
  EntryCursor skippingDamage(Consumer<Range<Key>> lost);
}
