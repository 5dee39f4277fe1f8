package dev.tegula.spi;

import java.util.Optional;

/**
 * Decides what to compact. A strategy sees metadata only, does no I/O, and answers with data.
 *
 * <p>The engine calls it from one thread at a time, whenever the tree changes, and expects a prompt
 * answer. It checks each plan, runs it and commits it atomically, so a wrong plan is an error but
 * never a loss.
 */
public interface CompactionStrategy {
  /** Returns the most urgent work that touches no busy run, or nothing if none is due. */
  Optional<Plan> next(Tree tree);

  /**
   * Returns the next step of a full compaction. The engine asks until it gets nothing with no run
   * busy, by when all that was overwritten or deleted before the horizon must be gone.
   */
  Optional<Plan> purge(Tree tree, Horizon horizon);

  /** Returns whether writers should wait for compaction before they fill another memtable. */
  boolean stalls(Tree tree);

  /**
   * Returns the level for a newly flushed run. The engine stops it above the first level in which
   * it overlaps anything, or at level 0.
   */
  default int levelFor(Tree tree, Span span) {
    return 0;
  }
}
