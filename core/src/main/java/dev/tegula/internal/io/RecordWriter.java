package dev.tegula.internal.io;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Appends records in {@link RecordFormat} to a file. One thread at a time. */
public final class RecordWriter {
  /** A body up to this size is copied beside its header, to be appended in one piece. */
  private static final int MAX_COPIED = 32 << 10;

  private final WritableFile file;
  private final long salt;
  private final LongConsumer written;
  private final Encoder record = new Encoder();
  private final CRC32C crc = new CRC32C();
  private long size;

  /** Writes the format header to an empty file. {@code written} gets the size of each append. */
  public RecordWriter(
      WritableFile file, FormatHeader formatHeader, long salt, LongConsumer written) {
    this.file = file;
    this.salt = salt;
    this.written = written;
    formatHeader.writeTo(record);
    write(record);
  }

  public long size() {
    return size;
  }

  /** Starts a record, and returns where to put the first fields of its payload. */
  public Encoder begin() {
    record.clear();
    record.putLong(0);
    return record;
  }

  /** Appends the record that was begun, with the rest of its payload. */
  public void finish(Encoder body) {
    int length = record.size() - RecordFormat.HEADER + body.size();
    checkArgument(length > 0, "An empty record would read as damage.");
    if (body.size() <= MAX_COPIED) {
      record.put(body);
      seal(length, null);
    } else {
      seal(length, body);
    }
  }

  /** Appends a mark, which says that everything before the offset has been synced. */
  public void mark(long synced) {
    begin().putLong(synced);
    seal(RecordFormat.MARK, null);
  }

  private void seal(int length, @Nullable Encoder rest) {
    Bytes.setInt(record.array(), RecordFormat.LENGTH_AT, length);
    crc.reset();
    crc.update(record.array(), RecordFormat.LENGTH_AT, record.size() - RecordFormat.LENGTH_AT);
    if (rest != null) {
      crc.update(rest.array(), 0, rest.size());
    }
    Bytes.setInt(record.array(), 0, (int) crc.getValue() ^ RecordFormat.mask(salt, size));
    write(record);
    if (rest != null) {
      write(rest);
    }
  }

  private void write(Encoder bytes) {
    file.append(bytes.array(), 0, bytes.size());
    size += bytes.size();
    written.accept(bytes.size());
  }
}
