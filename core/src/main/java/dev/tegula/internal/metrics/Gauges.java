package dev.tegula.internal.metrics;

import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.spi.Tree;
import java.util.List;

/** The state of a store that rises and falls. Safe to read from any thread, even after close. */
public interface Gauges {
  Tree tree();

  /** Returns how many memtables hold writes that are not yet in tables. */
  int memtables();

  /** Returns the direct memory of all memtables, counting those that only cursors still hold. */
  long memtableBytes();

  List<ValueRun> values();

  /** Returns how much of the value files was dead when last measured. */
  long deadValueBytes();

  default long liveValueBytes() {
    return Math.max(0, values().stream().mapToLong(ValueRun::bytes).sum() - deadValueBytes());
  }

  int snapshots();

  int cursors();
}
