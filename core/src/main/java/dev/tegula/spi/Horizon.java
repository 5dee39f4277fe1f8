package dev.tegula.spi;

import java.util.function.Predicate;

/**
 * The extent of a purge: the moment when it was asked for, and the keys that it is about. Later
 * writes need not be compacted, which is what lets it end.
 */
public final class Horizon {
  private final long sequence;
  private final long firstRun;
  private final Predicate<Run> concerned;
  private final Predicate<Run> decayed;

  /**
   * Creates a horizon, as the engine does.
   *
   * @param sequence the last write made before it
   * @param firstRun the lowest id that a run written after it can have
   * @param concerned whether the purge is about a run
   * @param decayed whether expiry or a range delete may have ended anything in a run
   */
  public Horizon(long sequence, long firstRun, Predicate<Run> concerned, Predicate<Run> decayed) {
    this.sequence = sequence;
    this.firstRun = firstRun;
    this.concerned = concerned;
    this.decayed = decayed;
  }

  /** Returns this horizon, counting all runs below an id as written before it. */
  public Horizon before(long run) {
    return new Horizon(sequence, run, concerned, decayed);
  }

  /** Returns whether the purge concerns the run, which holds a write from before the horizon. */
  public boolean covers(Run run) {
    return run.oldestSequence() <= sequence && concerned.test(run);
  }

  /** Returns whether the purge concerns the run, and has not rewritten it. */
  public boolean isUntried(Run run) {
    return run.id() < firstRun && concerned.test(run);
  }

  /** Returns whether rewriting the run could drop something that has not been tried already. */
  public boolean mayShrink(Run run) {
    return isUntried(run)
        && (run.tombstones() > 0
            || run.offset() > 0
            || run.entries() > run.keys()
            || decayed.test(run));
  }
}
