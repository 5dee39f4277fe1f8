package dev.tegula.internal.io;

import com.google.common.primitives.Longs;
import dev.tegula.CorruptionException;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.ReadableFile;
import org.jspecify.annotations.Nullable;

/** Reads the records of a file in {@link RecordFormat}, one at a time. */
public final class RecordReader {
  private static final int WINDOW = 128 << 10;

  private final ReadableFile file;
  private final FileLocation origin;
  private final long salt;
  private final long size;
  private final boolean hasHeader;
  private final int version;
  private final byte[] window;
  private long windowStart;
  private int windowLength;
  private long recordStart;
  private long position;
  private long syncedUpTo = -1;

  /** Reads the first {@code size} bytes of a file. */
  public RecordReader(
      ReadableFile file, long size, FileLocation origin, FormatHeader formatHeader, long salt) {
    this(file, 0, size, origin, formatHeader, salt);
  }

  /** Reads up to {@code size}, from where an earlier reader {@linkplain #end ended}. */
  public RecordReader(
      ReadableFile file,
      long from,
      long size,
      FileLocation origin,
      FormatHeader formatHeader,
      long salt) {
    this.file = file;
    this.origin = origin;
    this.salt = salt;
    this.size = size;
    this.window = new byte[(int) Longs.constrainToRange(size - from, 0, WINDOW)];
    boolean atHeader =
        from == 0
            && size >= FormatHeader.SIZE
            && formatHeader.isAt(window, load(0, FormatHeader.SIZE), origin);
    this.hasHeader = atHeader || from > 0;
    this.version = atHeader ? FormatHeader.versionAt(window, 0) : FormatHeader.VERSION;
    this.position = atHeader ? FormatHeader.SIZE : from;
  }

  /** Returns the file's format version. */
  public int version() {
    return version;
  }

  /**
   * Returns the next payload, which is valid until the next call, or null at the end of the file or
   * at a torn tail.
   *
   * @throws CorruptionException if a bad record lies in bytes that a mark says were synced
   */
  public @Nullable Decoder next() {
    Decoder payload = nextIntact();
    if (payload == null) {
      requireTorn();
    }
    return payload;
  }

  /** Like {@link #next}, but returns null at any bad record, without checking for corruption. */
  public @Nullable Decoder nextIntact() {
    while (hasHeader && markAt(position) >= 0) {
      syncedUpTo = markAt(position);
      position += RecordFormat.MARK_SIZE;
    }
    recordStart = position;
    Decoder payload = hasHeader ? recordAt(position) : null;
    position += payload == null ? 0 : RecordFormat.HEADER + payload.remaining();
    return payload;
  }

  /** Returns the offset of the last record returned, or else of the end of the records. */
  public long offset() {
    return recordStart;
  }

  /** Returns the offset at which the last record returned ends. */
  public long end() {
    return position;
  }

  /** Returns whether any sync mark has been read so far. */
  public boolean wasSynced() {
    return syncedUpTo >= 0;
  }

  /** Returns the offset that the last such mark says was synced, or -1. */
  public long syncedUpTo() {
    return syncedUpTo;
  }

  private @Nullable Decoder recordAt(long start) {
    if (size - start < RecordFormat.HEADER) {
      return null;
    }
    int at = load(start, RecordFormat.HEADER);
    int checksum = Bytes.getInt(window, at) ^ RecordFormat.mask(salt, start);
    int length = Bytes.getInt(window, at + RecordFormat.LENGTH_AT);
    if (length <= 0 || length > size - start - RecordFormat.HEADER) {
      return null;
    }
    if (length <= window.length - RecordFormat.HEADER) {
      at = load(start, RecordFormat.HEADER + length);
      return checksum == Checksum.of(window, at + RecordFormat.LENGTH_AT, Integer.BYTES + length)
          ? new Decoder(window, at + RecordFormat.HEADER, at + RecordFormat.HEADER + length)
          : null;
    }
    // Verify the checksum first, so that a corrupt length cannot cause a huge allocation.
    if (checksum
        != Checksum.of(file, start + RecordFormat.LENGTH_AT, Integer.BYTES + (long) length)) {
      return null;
    }
    byte[] payload = new byte[length];
    file.read(start + RecordFormat.HEADER, payload, 0, length);
    return new Decoder(payload, 0, length);
  }

  /** Returns the offset that the mark here says was synced, or -1 if there is no mark. */
  private long markAt(long start) {
    if (size - start < RecordFormat.MARK_SIZE) {
      return -1;
    }
    int at = load(start, RecordFormat.MARK_SIZE);
    int from = at + RecordFormat.LENGTH_AT;
    boolean intact =
        Bytes.getInt(window, from) == RecordFormat.MARK
            && (Bytes.getInt(window, at) ^ RecordFormat.mask(salt, start))
                == Checksum.of(window, from, RecordFormat.MARK_SIZE - RecordFormat.LENGTH_AT);
    return intact ? Bytes.getLong(window, at + RecordFormat.HEADER) : -1;
  }

  /** Throws if the records have stopped in bytes that a later mark says were synced. */
  public void requireTorn() {
    for (long start = position + 1; start <= size - RecordFormat.MARK_SIZE; start++) {
      long marked = markAt(start);
      if (marked > position) {
        requireWrittenSince();
        return;
      }
      syncedUpTo = Math.max(syncedUpTo, marked);
      if (Bytes.getLong(window, load(start + RecordFormat.LENGTH_AT, Long.BYTES)) == 0) {
        start += Long.BYTES - 1; // No mark has a zero in its length.
      }
    }
  }

  /** Another process may have finished the record after it was read, and then synced it. */
  private void requireWrittenSince() {
    windowLength = 0;
    boolean written = hasHeader && (markAt(position) >= 0 || recordAt(position) != null);
    if (!written) {
      throw origin.damaged(position, "a record that was synced fails its checksum");
    }
  }

  /** Brings a range into the window, and returns its index there. */
  private int load(long start, int length) {
    if (start < windowStart || start + length > windowStart + windowLength) {
      windowStart = start;
      windowLength = (int) Math.min(window.length, size - start);
      file.read(start, window, 0, windowLength);
    }
    return (int) (start - windowStart);
  }
}
