package dev.tegula.internal.table.sorted;

import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.table.format.FilterKind;
import dev.tegula.internal.util.Encoder;
import java.nio.ByteBuffer;

/**
 * Locates the sections of an SSTable. It ends the table's body.
 *
 * <pre>
 * body:   blocks | index | filter | checksum u32 | footer | checksum u32
 * footer: data length u64 | index length u32 | block count u32 | filter kind u8
 * </pre>
 */
record Footer(long dataLength, int indexLength, int blocks, FilterKind filter) {
  private static final int FIELDS = 17;

  /** With its checksum. */
  private static final int SIZE = FIELDS + Integer.BYTES;

  void writeTo(FileOutput out) {
    Encoder fields = out.buffer();
    fields.putLong(dataLength);
    fields.putInt(indexLength);
    fields.putInt(blocks);
    fields.putByte(filter.code());
    out.endSection();
  }

  static Footer read(FileContent content, long bodyLength) {
    long at = Math.max(bodyLength - SIZE, 0);
    ByteBuffer fields = SectionReader.read(content, at, FIELDS);
    FileLocation origin = content.origin();
    int filter = fields.get(FIELDS - 1) & 0xFF;
    FilterKind kind =
        FilterKind.of(filter).orElseThrow(() -> origin.unknown("filter kind " + filter));
    Footer footer = new Footer(fields.getLong(), fields.getInt(), fields.getInt(), kind);
    long metadata = footer.metadataLength(bodyLength);
    if (footer.dataLength < 0
        || footer.dataLength > at
        || footer.indexLength < 0
        || footer.indexLength > metadata
        || metadata > Integer.MAX_VALUE - Integer.BYTES) {
      throw origin.damaged(at, "the footer does not match the table");
    }
    return footer;
  }

  /** Returns the size of the index and the filter together, without their checksum. */
  long metadataLength(long bodyLength) {
    return bodyLength - SIZE - Integer.BYTES - dataLength;
  }
}
