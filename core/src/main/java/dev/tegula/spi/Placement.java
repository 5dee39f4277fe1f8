package dev.tegula.spi;

/** A lifetime hint for a new file, so that storage can keep similar files together. */
public sealed interface Placement {
  /** A WAL segment: many small flushed appends. Short-lived, unless kept as a blob file. */
  record Log() implements Placement {}

  /** The manifest: a few small appends, each synced. */
  record Manifest() implements Placement {}

  /** A file of separated values (a blob file): large appends, synced once. */
  record Values() implements Placement {}

  /**
   * Tables (SSTables) of the given level: large appends, each synced once.
   *
   * @param group zero, or a number that identifies a file which will be reopened for appending
   */
  record Table(int level, long group) implements Placement {
    /** Creates the placement of a table that will not grow. */
    public Table(int level) {
      this(level, 0);
    }
  }
}
