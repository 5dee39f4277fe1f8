package dev.tegula.internal.sorted;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Stamp;
import dev.tegula.spi.Run;

/**
 * The end of a table, which says where everything else is.
 *
 * <pre>
 * table:  blocks | index | filter | checksum u32 | footer | checksum u32 | stamp
 * footer: run id u64 | data length u64 | index length u32 | block count u32 | filter kind u8
 * </pre>
 */
record Footer(long runId, long dataLength, int indexLength, int blocks, FilterKind filter) {
  private static final int FIELDS = 25;

  /** With its checksum and the stamp. */
  static final int SIZE = FIELDS + Integer.BYTES + Stamp.SIZE;

  void writeTo(FileOutput out) {
    Encoder fields = out.buffer();
    fields.putLong(runId);
    fields.putLong(dataLength);
    fields.putInt(indexLength);
    fields.putInt(blocks);
    fields.putByte(filter.code());
    out.endSection();
    Stamp.TABLE.writeTo(fields);
  }

  static Footer read(Content content, Run run, Origin origin) {
    long at = Math.max(run.bytes() - SIZE, 0);
    byte[] bytes = new byte[SIZE];
    content.read(at, bytes);
    if (!Stamp.TABLE.isAt(bytes, SIZE - Stamp.SIZE, origin)
        || Bytes.getInt(bytes, FIELDS) != Checksum.of(bytes, 0, FIELDS)) {
      throw origin.damaged(at, "the footer fails its checksum");
    }
    int filter = bytes[24] & 0xFF;
    Footer footer =
        new Footer(
            Bytes.getLong(bytes, 0),
            Bytes.getLong(bytes, 8),
            Bytes.getInt(bytes, 16),
            Bytes.getInt(bytes, 20),
            FilterKind.of(filter).orElseThrow(() -> origin.unknown("filter kind " + filter)));
    long metadata = footer.metadataLength(run);
    if (footer.runId != run.id()
        || footer.dataLength < 0
        || footer.dataLength > at
        || footer.indexLength < 0
        || footer.indexLength > metadata
        || metadata > Integer.MAX_VALUE - Integer.BYTES) {
      throw origin.damaged(at, "the footer is not that of this table");
    }
    return footer;
  }

  /** Returns the size of the index and the filter together, without their checksum. */
  long metadataLength(Run run) {
    return run.bytes() - SIZE - Integer.BYTES - dataLength;
  }
}
