package dev.tegula.internal.log;

import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.RecordWriter;
import dev.tegula.internal.format.Stamp;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;

/**
 * One file of the log, being written.
 *
 * <pre>
 * frame: kind u8 | sequence number of the first write u64 | batch
 * </pre>
 *
 * <p>Each frame is one checksummed record. {@link Log} says which thread may do what.
 */
final class Segment {
  static final int BATCH_FRAME = 1;

  final long number;
  final WritableFile file;
  final RecordWriter records;

  /** The offset up to which frames were written, and up to which they are synced. */
  long written;

  long synced;

  /** The number of its last write. */
  long lastSequence;

  private Segment(long number, WritableFile file, RecordWriter records) {
    this.number = number;
    this.file = file;
    this.records = records;
  }

  static Segment create(Storage storage, long storeId, long number, LongConsumer counter) {
    WritableFile file = storage.create(FileNames.log(number), new Placement.Log());
    try {
      return new Segment(
          number, file, new RecordWriter(file, Stamp.LOG, salt(storeId, number), counter));
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  static long salt(long storeId, long number) {
    return storeId + (number << 40);
  }

  void append(long sequence, Batch batch) {
    Encoder header = records.begin();
    header.putByte(BATCH_FRAME);
    header.putLong(sequence);
    records.finish(batch.encoded());
    written = records.size();
    lastSequence = sequence + batch.count() - 1;
  }
}
