package dev.tegula.internal.wal;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.ReadableFile;
import org.jspecify.annotations.Nullable;

/**
 * Reads the frames of a segment that may still be growing, from where an earlier reader stopped. It
 * does not own the file.
 */
public final class WalReader {
  /**
   * A batch in its segment.
   *
   * @param sequence that of its first write
   * @param offset where the batch starts
   * @param end where the frame ends
   */
  public record Frame(long sequence, Batch batch, long offset, long end) {
    public long lastSequence() {
      return sequence + batch.count() - 1;
    }
  }

  private final FileLocation origin;
  private final RecordReader records;

  /** Reads up to {@code size}, from zero or from the end of a frame. */
  public WalReader(WalFiles files, long segment, ReadableFile file, long from, long size) {
    origin = files.origin(segment);
    records = new RecordReader(file, from, size, origin, FormatHeader.LOG, files.salt(segment));
  }

  /** Returns the next frame, or null if that has not been written in full, or is damaged. */
  public @Nullable Frame next() {
    Decoder frame = records.nextIntact();
    if (frame == null) {
      return null;
    }
    try {
      long sequence = WalSegment.readSequence(frame, origin);
      long offset = records.end() - frame.remaining();
      return new Frame(sequence, Batch.decode(frame, () -> origin), offset, records.end());
    } catch (IllegalArgumentException e) {
      throw origin.damaged(records.offset(), e.getMessage());
    }
  }

  /** After the last frame, throws if what follows it has been synced, and so is damaged. */
  public void requireTorn() {
    records.requireTorn();
  }

  /** Returns the offset up to which the marks read so far say that the segment is synced, or -1. */
  public long syncedUpTo() {
    return records.syncedUpTo();
  }
}
