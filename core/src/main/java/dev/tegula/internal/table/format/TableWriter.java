package dev.tegula.internal.table.format;

import dev.tegula.internal.key.Entry;
import dev.tegula.spi.Run;

/** Lays entries out in a {@link TableOutput}. They must come in order, newest version first. */
public interface TableWriter {
  /** Adds an entry, which is either of a new key or an older version of the last one. */
  void add(Entry entry, boolean newKey);

  /** Returns whether the table should end before the key of this entry. */
  boolean isFull(long targetBytes, Entry next);

  /** Completes and syncs the table, which must have an entry. */
  Run finish();
}
