package dev.tegula.spi;

/**
 * Implemented by a {@link CompactionStrategy} that compacts what is read, as LevelDB's seek
 * compaction does. The engine calls it under the same threading rules as the strategy, and then
 * asks for a plan.
 */
public interface ReadWatcher {
  /**
   * A sampled get or scan.
   *
   * @param key where it read
   * @param runs how many runs it had to search there
   * @param weight how many reads it stands for. A long scan counts again every few hundred entries
   * @param isScan whether it read a block of each run, where a get only probes most runs' filters
   * @param isCold whether reads are missing the page cache
   */
  record Read(Key key, int runs, int weight, boolean isScan, boolean isCold) {}

  /**
   * Reports that about {@code gets} gets searched this run first, and then had to search another.
   * The run may have left the tree since.
   */
  void passedThrough(Run run, int gets);

  /** Reports a read of several runs, with the tree as it is now. */
  default void searched(Tree tree, Read read) {}
}
