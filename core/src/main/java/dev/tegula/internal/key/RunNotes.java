package dev.tegula.internal.key;

import dev.tegula.spi.Run;

/**
 * A table's engine-private metadata. It is no part of the API, so it can gain fields.
 *
 * @param growing whether its file may be appended to
 * @param swept the sequence number up to which range tombstones have been applied to it
 * @param firstExpiry when its first entry expires, in milliseconds since the epoch
 * @param largestInline the size of its largest inline value, or -1
 * @param smallestSeparated the size of the smallest blob that it refers to
 * @param compression the code of the codec that its blocks may have
 * @param operands how many of its entries are merge operands
 * @param filtered when a compaction filter last saw all its entries, or else when its oldest entry
 *     was flushed. Zero if that is unknown
 * @param obsoletedBytes see {@link Run#obsoletedBytes}
 */
public record RunNotes(
    long summary,
    boolean growing,
    long swept,
    long firstExpiry,
    int largestInline,
    int smallestSeparated,
    int compression,
    long operands,
    long filtered,
    long obsoletedBytes)
    implements Run.Notes {
  private static final RunNotes DEFAULTS =
      new RunNotes(0, false, 0, EntryKind.NEVER, -1, Integer.MAX_VALUE, 0, 0, 0, 0);

  public static RunNotes of(Run run) {
    return run.notes() instanceof RunNotes notes ? notes : DEFAULTS;
  }

  /** Returns a copy of a run that names the filter summary covering it. */
  public static Run summarized(Run run, long summary) {
    RunNotes notes = of(run);
    return run.with(notes.with(summary, notes.compression, notes.obsoletedBytes));
  }

  /** Returns a copy of a run that names a codec. */
  public static Run compressed(Run run, int codec) {
    return run.with(of(run).with(run.summary(), codec, run.obsoletedBytes()));
  }

  public RunNotes withObsoleted(long bytes) {
    return with(summary, compression, bytes);
  }

  private RunNotes with(long newSummary, int codec, long obsoleted) {
    return new RunNotes(
        newSummary,
        growing,
        swept,
        firstExpiry,
        largestInline,
        smallestSeparated,
        codec,
        operands,
        filtered,
        obsoleted);
  }

  public static boolean hasBlobs(Run run) {
    return of(run).smallestSeparated != Integer.MAX_VALUE;
  }

  /** Returns the sequence number up to which no range tombstone hides anything in a table. */
  public static long sweptUpTo(Run run) {
    return Math.max(run.oldestSequence(), of(run).swept);
  }
}
