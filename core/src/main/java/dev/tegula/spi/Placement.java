package dev.tegula.spi;

/** What a new file will hold, so that storage can keep files of like lifetime together. */
public sealed interface Placement {
  /**
   * A log segment: many small appends, each flushed, and a short life unless it is kept for its
   * values.
   */
  record Log() implements Placement {}

  /** The manifest: a few small appends, each synced. */
  record Manifest() implements Placement {}

  /** Values that are kept out of the tree: large appends, synced once. */
  record Values() implements Placement {}

  /**
   * Tables of the given level: large appends, each synced once.
   *
   * @param group zero, or a number that sets apart a file which will be reopened to grow
   */
  record Table(int level, long group) implements Placement {
    /** Creates the placement of a table that will not grow. */
    public Table(int level) {
      this(level, 0);
    }
  }
}
