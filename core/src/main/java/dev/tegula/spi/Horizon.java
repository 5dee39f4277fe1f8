package dev.tegula.spi;

import java.util.function.Predicate;

/**
 * The scope of a purge (a full or manual compaction): the moment when it was requested, and the
 * runs that it concerns. Later writes need not be compacted, so a purge ends even under load.
 */
public final class Horizon {
  private final long sequence;
  private final long firstRun;
  private final Predicate<Run> concerned;
  private final Predicate<Run> decayed;

  /**
   * Creates a horizon, as the engine does.
   *
   * @param sequence the sequence number of the last write before it
   * @param firstRun the lowest id that a run written after it can have
   * @param concerned whether the purge concerns a run
   * @param decayed whether a run may hold entries that have expired or are under a range tombstone
   */
  public Horizon(long sequence, long firstRun, Predicate<Run> concerned, Predicate<Run> decayed) {
    this.sequence = sequence;
    this.firstRun = firstRun;
    this.concerned = concerned;
    this.decayed = decayed;
  }

  /** Returns a copy of this horizon that treats every run with a lower id as not yet rewritten. */
  public Horizon before(long run) {
    return new Horizon(sequence, run, concerned, decayed);
  }

  /** Returns whether the purge concerns the run and it holds a write from before the horizon. */
  public boolean covers(Run run) {
    return run.oldestSequence() <= sequence && concerned.test(run);
  }

  /** Returns whether the purge concerns the run, and has not rewritten it. */
  public boolean isUntried(Run run) {
    return run.id() < firstRun && concerned.test(run);
  }

  /** Returns whether the run is {@linkplain #isUntried untried} and may hold garbage. */
  public boolean mayShrink(Run run) {
    return isUntried(run)
        && (run.tombstones() > 0
            || run.offset() > 0
            || run.entries() > run.keys()
            || decayed.test(run));
  }
}
