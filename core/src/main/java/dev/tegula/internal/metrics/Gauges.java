package dev.tegula.internal.metrics;

import dev.tegula.spi.Tree;

/** The state of a store that rises and falls. Safe to read from any thread, even after close. */
public interface Gauges {
  Tree tree();

  /** Returns how many memtables hold writes that are not yet in tables. */
  int memtables();

  /** Returns the direct memory of all memtables, counting those that only cursors still hold. */
  long memtableBytes();

  int snapshots();

  int cursors();
}
