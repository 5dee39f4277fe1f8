package dev.tegula.internal.run;

import dev.tegula.internal.entry.Entry;
import dev.tegula.spi.Run;

/** Lays entries out in a {@link RunOutput}. They must come in order, newest version first. */
public interface RunWriter {
  /** Adds an entry, which is either of a new key or an older version of the last one. */
  void add(Entry entry, boolean newKey);

  /** Returns whether the run should end before the key of this entry. */
  boolean isFull(long targetBytes, Entry next);

  /** Completes and syncs the table, which must have an entry. */
  Run finish();
}
