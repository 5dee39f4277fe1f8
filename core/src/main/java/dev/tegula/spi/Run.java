package dev.tegula.spi;

/**
 * An immutable, sorted batch of entries on storage: the unit that plans are made of.
 *
 * @param id unique in the store, and higher for runs begun later
 * @param file the id of the first run that was written to its file
 * @param offset where it starts in that file
 * @param bytes the size on storage
 * @param span its first and last keys
 * @param keys how many distinct keys it holds
 * @param entries how many versions it holds, which exceeds {@code keys} when snapshots kept some
 * @param tombstones how many of the entries are deletions
 * @param oldestSequence the sequence number of its earliest write
 * @param newestSequence the sequence number of its latest write
 * @param notes what else the engine knows of it
 */
public record Run(
    long id,
    long file,
    long offset,
    long bytes,
    Span span,
    long keys,
    long entries,
    long tombstones,
    long oldestSequence,
    long newestSequence,
    Notes notes) {
  /**
   * What the engine keeps for its own upkeep. Few strategies need any of it.
   *
   * @param summary the id of the {@linkplain Plan.Summarize summary} that covers the run, or zero
   * @param growing whether its file may be appended to
   * @param swept the sequence number up to which range deletes have been applied to it
   * @param firstExpiry when its first entry expires, in milliseconds since the epoch
   * @param largestInline the size of its largest value, or -1
   * @param smallestSeparated the size of the smallest value of which it has only the address
   */
  public record Notes(
      long summary,
      boolean growing,
      long swept,
      long firstExpiry,
      int largestInline,
      int smallestSeparated) {
    /** The notes of a run that needs no upkeep. */
    public static final Notes NONE = new Notes(0, false, 0, Long.MAX_VALUE, -1, Integer.MAX_VALUE);
  }

  /** Creates a run that starts a file. */
  public Run(
      long id,
      long bytes,
      Span span,
      long keys,
      long entries,
      long tombstones,
      long oldestSequence,
      long newestSequence) {
    this(
        id,
        id,
        0,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence,
        Notes.NONE);
  }

  /** Returns this run as one that was appended to a file. */
  public Run at(long hostFile, long start) {
    return new Run(
        id,
        hostFile,
        start,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence,
        notes);
  }

  /** Returns the id of the summary that covers it, or zero. */
  public long summary() {
    return notes.summary;
  }

  /** Returns this run as one that a summary covers. */
  public Run summarizedIn(long cover) {
    Notes covered =
        new Notes(
            cover,
            notes.growing,
            notes.swept,
            notes.firstExpiry,
            notes.largestInline,
            notes.smallestSeparated);
    return new Run(
        id,
        file,
        offset,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence,
        covered);
  }

  /** Returns the sequence number up to which no range delete hides anything in it. */
  public long sweptUpTo() {
    return Math.max(oldestSequence, notes.swept);
  }
}
