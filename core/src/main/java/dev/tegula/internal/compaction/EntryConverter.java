package dev.tegula.internal.compaction;

import dev.tegula.internal.key.Entry;

/** Changes the entries of a merge or a load on their way to a table. */
public interface EntryConverter {
  EntryConverter NONE = entry -> entry;

  Entry apply(Entry entry);

  /** Returns whether the table should end soon, so that {@link #betweenTables} can free memory. */
  default boolean isFull() {
    return false;
  }

  /** Called while no table is open. On zones a thread may write only one file at a time. */
  default void betweenTables() {}
}
