package dev.tegula.internal.run;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.format.Backing;
import java.util.function.Consumer;

/** An open table, safe for any number of threads until it is closed. */
public interface RunReader extends AutoCloseable {
  /** Returns false only if the table's filter rules the key out. It must be within the span. */
  boolean mayContain(Lookup lookup);

  /** Offers the lookup the newest version that it may see, and returns whether the key is here. */
  boolean search(Lookup lookup);

  /** Returns what must be checked before the outcome of those two is trusted. */
  Backing backing();

  /** Returns how many parts, such as blocks, can each be read alone. */
  int parts();

  /** Visits the entries of one part, in no fixed order. */
  void forEachIn(int part, Consumer<Entry> visitor);

  /** Returns a cursor over every version. */
  EntryCursor cursor(Direction direction);

  @Override
  void close();
}
