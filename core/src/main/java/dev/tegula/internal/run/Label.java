package dev.tegula.internal.run;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Stamp;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The end of a table in any format, which says whose it is even if the manifest is lost.
 *
 * <pre>
 * label: store id u64 | run id u64 | length of the table u64 | hashed u8 | checksum u32 | stamp
 * </pre>
 */
public record Label(long storeId, long runId, long bytes, boolean hashed, Stamp stamp) {
  private static final int FIELDS = 25;
  public static final int SIZE = FIELDS + Integer.BYTES + Stamp.SIZE;

  void writeTo(FileOutput out) {
    Encoder fields = out.buffer();
    fields.putLong(storeId);
    fields.putLong(runId);
    fields.putLong(bytes);
    fields.putByte(hashed ? 1 : 0);
    out.endSection();
    stamp.writeTo(fields);
  }

  /** Returns the label that starts at an index, if one does and is intact. */
  public static Optional<Label> read(byte[] bytes, int at, Origin origin) {
    return Stream.of(Stamp.TABLE, Stamp.HASHED)
        .filter(stamp -> stamp.isAt(bytes, at + SIZE - Stamp.SIZE, origin))
        .filter(stamp -> Bytes.getInt(bytes, at + FIELDS) == Checksum.of(bytes, at, FIELDS))
        .findFirst()
        .map(
            stamp ->
                new Label(
                    Bytes.getLong(bytes, at),
                    Bytes.getLong(bytes, at + 8),
                    Bytes.getLong(bytes, at + 16),
                    bytes[at + 24] != 0,
                    stamp));
  }
}
