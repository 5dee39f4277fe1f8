package dev.tegula.internal.table.format;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The end of a table in any format, which identifies it even if the manifest is lost.
 *
 * <pre>
 * store id u64 | run id u64 | length of the table u64 | hashed u8 | checksum u32 | format header
 * </pre>
 */
public record TableTrailer(
    long storeId, long runId, long bytes, boolean hashed, FormatHeader formatHeader, int version) {
  private static final int FIELDS = 25;
  public static final int SIZE = FIELDS + Integer.BYTES + FormatHeader.SIZE;

  void writeTo(FileOutput out) {
    Encoder fields = out.buffer();
    fields.putLong(storeId);
    fields.putLong(runId);
    fields.putLong(bytes);
    fields.putByte(hashed ? 1 : 0);
    out.endSection();
    formatHeader.writeTo(fields);
  }

  /** Returns the trailer that starts at an index, if one does and is intact. */
  public static Optional<TableTrailer> read(byte[] bytes, int at, FileLocation origin) {
    long storeId = Bytes.getLong(bytes, at);
    long runId = Bytes.getLong(bytes, at + 8);
    long length = Bytes.getLong(bytes, at + 16);
    return Stream.of(FormatHeader.TABLE, FormatHeader.HASHED)
        .filter(format -> format.isAt(bytes, at + SIZE - FormatHeader.SIZE, origin))
        .filter(format -> Bytes.getInt(bytes, at + FIELDS) == Checksum.of(bytes, at, FIELDS))
        .findFirst()
        .map(
            format ->
                new TableTrailer(
                    storeId,
                    runId,
                    length,
                    bytes[at + 24] != 0,
                    format,
                    FormatHeader.versionAt(bytes, at + SIZE - FormatHeader.SIZE)));
  }
}
