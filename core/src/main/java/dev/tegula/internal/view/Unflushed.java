package dev.tegula.internal.view;

import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.values.LoggedValues;

/**
 * A memtable, with the segment of the log that holds its writes and any large values among them.
 *
 * @param firstSequence the number of its first write
 */
public record Unflushed(Memtable memtable, LoggedValues values, long firstSequence)
    implements AutoCloseable {
  @Override
  public void close() {
    memtable.close();
    values.close();
  }
}
