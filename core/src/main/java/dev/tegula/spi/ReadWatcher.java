package dev.tegula.spi;

/** Implemented by a {@link CompactionStrategy} that wants LevelDB's seek-triggered compaction. */
public interface ReadWatcher {
  /**
   * Reports that about {@code gets} gets searched this run first, and then had to search another.
   * The run may have left the tree since. The engine calls this under the same threading rules as
   * the strategy, and then asks for a plan.
   */
  void passedThrough(Run run, int gets);
}
