package dev.tegula.internal.table.hashed;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.SectionReader;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Run;
import java.nio.ByteBuffer;

/**
 * Locates the sections of a hashed table. It ends the table's body.
 *
 * <pre>
 * body:   large items | zeroes | buckets | unplaced items | filters | checksum u32
 *         | overflow index | migrations | checksum u32 | footer | checksum u32
 * footer: offset of the buckets u64 | offset of the filters u64 | buckets u32
 *         | overflow items u32 | migrations u32 | filters u32 | filter size u32 | probes u8
 * </pre>
 */
record HashedFooter(
    long bucketsAt,
    long filtersAt,
    int buckets,
    int overflow,
    int migrations,
    BloomLayout bloomLayout) {
  /** The size of a migration: source u16, destination u16, mark u32. */
  static final int MIGRATION = 8;

  private static final int FIELDS = 37;

  /** With its checksum. */
  static final int SIZE = FIELDS + Integer.BYTES;

  void writeTo(FileOutput out) {
    Encoder fields = out.buffer();

    fields.putLong(bucketsAt);
    fields.putLong(filtersAt);
    fields.putInt(buckets);
    fields.putInt(overflow);
    fields.putInt(migrations);
    fields.putInt(bloomLayout.partitioner().count);
    fields.putInt(bloomLayout.size());
    fields.putByte(bloomLayout.probes());
    out.endSection();
  }

  /** Reads the footer of a table whose trailer has been checked. */
  static HashedFooter read(FileContent content, Run run, long bodyLength) {
    long at = Math.max(bodyLength - SIZE, 0);
    ByteBuffer fields = SectionReader.read(content, at, FIELDS);
    try {
      HashedFooter footer =
          new HashedFooter(
              fields.getLong(),
              fields.getLong(),
              fields.getInt(),
              fields.getInt(),
              fields.getInt(),
              new BloomLayout(
                  HashPartitioner.of(run.span(), fields.getInt()),
                  fields.getInt(),
                  fields.get() & 0xFF));
      checkArgument(footer.describes(bodyLength), "the footer does not match the table");
      return footer;
    } catch (IllegalArgumentException e) {
      throw content.origin().damaged(at, e.getMessage());
    }
  }

  private boolean describes(long bodyLength) {
    return (bucketsAt | filtersAt | buckets | overflow | migrations) >= 0
        && bucketsAt <= filtersAt - (long) buckets * Bucket.SIZE
        && indexLength() < Integer.MAX_VALUE - Integer.BYTES
        && indexAt() + indexLength() + Integer.BYTES + SIZE == bodyLength;
  }

  long indexAt() {
    return filtersAt + bloomLayout.bytes() + Integer.BYTES;
  }

  /** Returns the size of the overflow index and the migrations together. */
  long indexLength() {
    return (long) overflow * OverflowArea.SLOT + (long) migrations * MIGRATION;
  }
}
