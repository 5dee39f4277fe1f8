package dev.tegula.internal.wal;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordWriter;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;

/**
 * One file of the WAL, being written.
 *
 * <pre>
 * frame: kind u8 | sequence number of the first write u64 | batch
 * </pre>
 *
 * <p>Each frame is one checksummed record. {@link Wal} says which thread may do what.
 */
final class WalSegment {
  static final int BATCH_FRAME = 1;

  final long number;
  final WritableFile file;
  final RecordWriter records;

  /** The offset up to which frames were written, and up to which they are synced. */
  long written;

  long synced;

  long lastSequence;

  private WalSegment(long number, WritableFile file, RecordWriter records) {
    this.number = number;
    this.file = file;
    this.records = records;
  }

  static WalSegment create(WalFiles files, long number, LongConsumer counter) {
    WritableFile file = files.storage.create(files.names.log(number), new Placement.Log());
    try {
      return new WalSegment(
          number, file, new RecordWriter(file, FormatHeader.LOG, files.salt(number), counter));
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  void append(long sequence, Batch batch) {
    Encoder header = records.begin();
    header.putByte(BATCH_FRAME);
    header.putLong(sequence);
    records.finish(batch.encoded());
    written = records.size();
    lastSequence = sequence + batch.count() - 1;
  }

  /** Reads the start of a frame, which leaves the decoder at its batch. */
  static long readSequence(Decoder frame, FileLocation origin) {
    int kind = frame.getByte();
    if (kind != BATCH_FRAME) {
      throw origin.unknown("log record kind " + kind);
    }
    return frame.getLong();
  }
}
