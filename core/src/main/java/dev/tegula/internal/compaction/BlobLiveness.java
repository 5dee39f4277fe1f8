package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileSet;
import dev.tegula.internal.blob.BlobFileWriter;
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
 * The live bytes of each blob file, measured by one pass over all keys. The tree is small when
 * values are kept out of it, and the pass sees deletions that no compaction has reached.
 *
 * <p>Only a flushed write can kill a value, because a crash could undo any other. A value that is
 * dead by that rule stays dead, since every new snapshot sees the write that killed it. An expired
 * value dies only once a merge has replaced it by a tombstone, since the clock may be set back.
 *
 * @param live for each file, the size that it would have after a rewrite
 * @param awaitingFlush how many of those bytes will die when the memtables are flushed
 * @param bytesPerEntry live bytes divided by entries, which is what one write is expected to kill
 */
record BlobLiveness(Map<BlobFileMetadata, Long> live, long awaitingFlush, double bytesPerEntry) {
  /** The snapshots must have been listed after the read state was pinned. */
  static BlobLiveness of(
      ReadState readState, long visible, Visibility visibility, BooleanSupplier cancelled) {
    BlobFileSet values = readState.version().blobs();
    long[] bytes = new long[values.files().size()];
    long count = 0;
    long awaitingFlush = 0;
    ObsoleteEntryFilter flushed = ObsoleteEntryFilter.keepingTombstones(visibility.timeless());
    ObsoleteEntryFilter all =
        ObsoleteEntryFilter.keepingTombstones(visibility.timeless().with(readState.allRanges()));
    try (EntryCursor cursor = readState.cursor(visible, Direction.FORWARD)) {
      for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
        if (cancelled.getAsBoolean()) {
          throw new CancellationException();
        }
        count++;
        boolean outlivesFlush = all.keeps(entry);
        if (entry.sequence <= readState.version().flushed()
            && flushed.keeps(entry)
            && entry.kind.isBlob()) {
          long keyLength = entry.keyLength - (long) readState.order.prefix();
          long size = BlobFileWriter.OVERHEAD + keyLength + entry.handle().length();
          bytes[values.indexOf(entry.handle().number())] += size;
          awaitingFlush += outlivesFlush ? 0 : size;
        }
      }
    }
    Map<BlobFileMetadata, Long> live = new HashMap<>();
    for (int i = 0; i < bytes.length; i++) {
      live.put(
          values.files().get(i).metadata(),
          bytes[i] == 0 ? 0 : bytes[i] + BlobFileWriter.FILE_OVERHEAD);
    }
    return new BlobLiveness(
        live, awaitingFlush, (double) Arrays.stream(bytes).sum() / Math.max(count, 1));
  }

  /** Returns the live bytes of a file, all of them if it is newer than this measurement. */
  long liveIn(BlobFileMetadata file) {
    return Math.min(file.bytes(), live.getOrDefault(file, file.bytes()));
  }

  long deadIn(BlobFileMetadata file) {
    return file.bytes() - liveIn(file);
  }

  long deadIn(List<BlobFileMetadata> files) {
    return files.stream().mapToLong(this::deadIn).sum();
  }
}
