package dev.tegula.internal.table.format;

import static com.google.common.base.Preconditions.checkArgument;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Diagnostics;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What follows the body of a table in any format. Tables of format version 1 have none of it.
 *
 * <pre>
 * table: body | large values | checksum u32 | properties | checksum u32 | their length u32 | trailer
 * </pre>
 *
 * @param writer the {@linkplain FileNames writer id}, which with the run's id identifies the table
 * @param bodyLength the size of all that is particular to the table's format
 * @param largeValues null if the table has no such list, and so may have any
 */
public record TableProperties(
    long writer, long bodyLength, @Nullable LargeValues largeValues, KeyspaceLabel keyspace) {
  /**
   * An upper bound on the size of the properties, their framing and the checksum of the large
   * values. It excludes the keyspace's label.
   */
  static final int MAX_SIZE = 64;

  private static final int WRITER = 1;
  private static final int BODY = 2;
  private static final int LARGE_VALUES = 3;
  private static final int KEYSPACE = 4;

  /** Writes everything between the body, which has just ended, and the trailer. */
  static void write(
      FileOutput out,
      long writer,
      KeyspaceLabel keyspace,
      LargeValues.Writer largeValues,
      long rawBytes) {
    long body = out.position();
    largeValues.writeTo(out, Math.max(1, (double) rawBytes / body));
    long start = out.position();
    Fields fields = new Fields(out.buffer());
    fields.put(WRITER, field -> field.putLong(writer));
    fields.put(BODY, field -> field.putVarint(body));
    fields.putOptional(LARGE_VALUES, field -> field.putVarint(largeValues.bytes()));
    if (!keyspace.equals(KeyspaceLabel.DEFAULT)) {
      fields.put(
          KEYSPACE,
          field -> {
            field.putVarint(keyspace.id());
            field.putText(keyspace.name());
            field.putText(keyspace.merger());
          });
    }
    int length = (int) (out.position() - start);
    out.endSection();
    out.buffer().putInt(length);
    out.skipSection();
  }

  /** Reads the properties of a table whose trailer has been checked. */
  public static TableProperties read(FileContent content, TableTrailer trailer) {
    long end = trailer.bytes() - TableTrailer.SIZE;
    if (trailer.version() == 1) {
      return new TableProperties(0, end, null, KeyspaceLabel.DEFAULT);
    }
    try {
      byte[] word = new byte[Integer.BYTES];
      content.read(end - word.length, word);
      int length = Bytes.getInt(word, 0);
      long start = end - 2 * Integer.BYTES - length;
      checkArgument(length > 0 && start > 0, "the properties have an impossible size");
      byte[] encoded = new byte[length];
      SectionReader.read(content, start, length).get(encoded);
      return decode(new Decoder(encoded, 0, length), content, start);
    } catch (IllegalArgumentException e) {
      throw content.origin().damaged(end, e.getMessage());
    }
  }

  private static TableProperties decode(Decoder in, FileContent content, long start) {
    Map<Integer, Long> values = new HashMap<>();
    KeyspaceLabel[] keyspace = {KeyspaceLabel.DEFAULT};
    Fields.read(
        in,
        content.origin(),
        "table property",
        (tag, field) -> {
          switch (tag) {
            case WRITER -> values.put(tag, field.getLong());
            case BODY, LARGE_VALUES -> values.put(tag, field.getVarint());
            case KEYSPACE ->
                keyspace[0] =
                    new KeyspaceLabel(
                        field.getVarint(Integer.MAX_VALUE), field.getText(), field.getText());
            default -> {
              return false;
            }
          }
          return true;
        });
    long body = values.getOrDefault(BODY, start);
    long listed = values.getOrDefault(LARGE_VALUES, 0L);
    checkArgument(
        listed < 1 << 30 && body <= start - Integer.BYTES - listed,
        "the properties point outside the table");
    return new TableProperties(
        values.getOrDefault(WRITER, 0L),
        body,
        values.containsKey(LARGE_VALUES) ? largeValues(content, body, (int) listed) : null,
        keyspace[0]);
  }

  private static @Nullable LargeValues largeValues(FileContent content, long position, int length) {
    try {
      return new LargeValues(content.resident(position, length));
    } catch (CorruptionException e) {
      Diagnostics.log(
          WARNING,
          FileLocation.withoutRemedy(e)
              + " That section only lists large values, so nothing is lost.",
          null);
      return null;
    }
  }
}
