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
 * @param summary the id of the {@linkplain Plan.Summarize summary} that covers it, or zero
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
    long summary) {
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
    this(id, id, 0, bytes, span, keys, entries, tombstones, oldestSequence, newestSequence, 0);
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
        summary);
  }

  /** Returns this run as one that a summary covers. */
  public Run summarizedIn(long cover) {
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
        cover);
  }
}
