package dev.tegula.spi;

/**
 * The metadata of one table (SSTable): the unit that compaction plans are made of.
 *
 * @param id unique in the store, and higher for runs begun later
 * @param file the id of the first run that was written to its file
 * @param offset where it starts in that file
 * @param bytes the size on storage
 * @param span its first and last keys
 * @param keys how many distinct keys it holds
 * @param entries how many versions it holds, which exceeds {@code keys} when snapshots kept some
 * @param tombstones how many of the entries are tombstones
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
  /** Metadata that is private to the engine. A strategy only passes it on. */
  public interface Notes {
    /** Returns the id of the {@linkplain Plan.Summarize summary} that covers the run, or zero. */
    long summary();

    /** Returns the value of {@link Run#obsoletedBytes}. */
    default long obsoletedBytes() {
      return 0;
    }
  }

  private static final Notes NO_NOTES = () -> 0;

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
        NO_NOTES);
  }

  /** Returns a copy of this run that lies at an offset in another run's file. */
  public Run at(long hostFile, long start) {
    return copy(hostFile, start, notes);
  }

  /** Returns this run with other notes. */
  public Run with(Notes other) {
    return copy(file, offset, other);
  }

  private Run copy(long inFile, long start, Notes other) {
    return new Run(
        id,
        inFile,
        start,
        bytes,
        span,
        keys,
        entries,
        tombstones,
        oldestSequence,
        newestSequence,
        other);
  }

  /** Returns the id of the summary (Bloom cluster) that covers it, or zero. */
  public long summary() {
    return notes.summary();
  }

  /**
   * Returns about how many bytes would be freed by merging this run with the older ones that it
   * overlaps. It is estimated from a sample as the run is written, and is zero unless the strategy
   * {@linkplain StrategyProvider#needsGarbageEstimates asks for that}.
   */
  public long obsoletedBytes() {
    return notes.obsoletedBytes();
  }
}
