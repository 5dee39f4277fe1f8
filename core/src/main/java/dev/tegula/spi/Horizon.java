package dev.tegula.spi;

/**
 * The moment when a full compaction was asked for. Later writes need not be compacted, which is
 * what lets it end.
 *
 * @param sequence the last write made before it
 * @param firstRun the lowest id that a run written after it can have
 */
public record Horizon(long sequence, long firstRun) {
  /** Returns whether the run holds any write from before the horizon. */
  public boolean covers(Run run) {
    return run.oldestSequence() <= sequence;
  }

  /** Returns whether rewriting the run could drop something that has not been tried already. */
  public boolean mayShrink(Run run) {
    return run.id() < firstRun
        && (run.tombstones() > 0 || run.offset() > 0 || run.entries() > run.keys());
  }
}
