package dev.tegula.internal.background;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadState;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * How much of each value file is still needed, by one pass over the keys of a view. The tree is
 * small when values are kept out of it, and the pass sees deletions that no compaction has met.
 *
 * <p>Only flushed writes count against a value, because a crash could undo the others. A value that
 * is dead by that rule stays dead: every later snapshot is later than what killed it. One that
 * expires dies only when a merge has made a tombstone of it, since the clock may be set back.
 *
 * @param live for each file, the size that it would have if it were packed
 * @param awaitingFlush how many of those bytes the memtables will make dead
 * @param bytesPerEntry the live bytes for each entry seen, which is what a write is expected to
 *     kill
 */
record BlobLiveness(Map<BlobFileMetadata, Long> live, long awaitingFlush, double bytesPerEntry) {
  /** The snapshots must have been listed after the view was pinned. */
  static BlobLiveness of(
      ReadState readState, long visible, Visibility visibility, BooleanSupplier cancelled) {
    BlobFileSet values = readState.version().values();
    long[] bytes = new long[values.files().size()];
    long count = 0;
    long awaitingFlush = 0;
    ObsoleteEntryFilter flushed = ObsoleteEntryFilter.keepingTombstones(visibility.timeless());
    ObsoleteEntryFilter all =
        ObsoleteEntryFilter.keepingTombstones(visibility.timeless().with(readState.allRanges()));
    EntryCursor cursor = readState.cursor(visible, Direction.FORWARD);
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (cancelled.getAsBoolean()) {
        throw new CancellationException();
      }
      count++;
      boolean outlivesFlush = all.keeps(entry);
      if (entry.sequence <= readState.version().flushed()
          && flushed.keeps(entry)
          && entry.kind.isBlob()) {
        long size =
            (long) BlobFileWriter.OVERHEAD
                + entry.keyLength
                - readState.order.prefix()
                + entry.handle().length();
        bytes[values.indexOf(entry.handle().number())] += size;
        awaitingFlush += outlivesFlush ? 0 : size;
      }
    }
    Map<BlobFileMetadata, Long> live = new HashMap<>();
    for (int i = 0; i < bytes.length; i++) {
      live.put(
          values.files().get(i).run(), bytes[i] == 0 ? 0 : bytes[i] + BlobFileWriter.FILE_OVERHEAD);
    }
    return new BlobLiveness(
        live, awaitingFlush, (double) Arrays.stream(bytes).sum() / Math.max(count, 1));
  }

  /** Returns the live bytes of a file, all of them if it is newer than the survey. */
  long liveIn(BlobFileMetadata run) {
    return Math.min(run.bytes(), live.getOrDefault(run, run.bytes()));
  }

  long deadIn(BlobFileMetadata run) {
    return run.bytes() - liveIn(run);
  }

  long deadIn(List<BlobFileMetadata> runs) {
    return runs.stream().mapToLong(this::deadIn).sum();
  }
}
