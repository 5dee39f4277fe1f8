package dev.tegula.spi;

/** Implemented by a {@link CompactionStrategy} that wants to know where gets waste their time. */
public interface ReadWatcher {
  /**
   * Reports that about so many gets searched this run first, and then had to search another. The
   * run may have left the tree since. The engine calls this as it calls the strategy, and then asks
   * for a plan.
   */
  void passedThrough(Run run, int gets);
}
