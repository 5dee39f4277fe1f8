package dev.tegula.internal.log;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.bytes.Decoder;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.RecordReader;
import dev.tegula.internal.format.Stamp;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;

/**
 * Streams the batches that a crash left in the log, up to the first gap in their sequence numbers.
 *
 * <p>A gap is what power loss leaves when it tears one segment and spares the next. But a sync
 * covers all earlier segments, so a gap before anything that was synced is damage.
 */
public final class Replay {
  /** Receives each batch in order. */
  public interface Receiver {
    void receive(long sequence, Batch batch, long segment);
  }

  private final Storage storage;
  private final long storeId;
  private final long flushed;
  private final Receiver receiver;
  private long expected;
  private boolean gap;

  /** Where the frames that are missing would have been. */
  private Origin lastFile;

  private long lastOffset;

  private Replay(Storage storage, long storeId, long firstLog, long flushed, Receiver receiver) {
    this.storage = storage;
    this.storeId = storeId;
    this.flushed = flushed;
    this.receiver = receiver;
    this.expected = flushed + 1;
    this.lastFile = Origin.of(storage, FileNames.log(firstLog));
  }

  /** Replays what follows the flushed sequence number, from the segments that are present. */
  public static void run(
      Storage storage, long storeId, long firstLog, long flushed, Receiver receiver) {
    Replay replay = new Replay(storage, storeId, firstLog, flushed, receiver);
    FileNames.logsIn(storage.list()).tailSet(firstLog).forEach(replay::read);
  }

  private void read(long number) {
    Origin origin = Origin.of(storage, FileNames.log(number));
    try (ReadableFile file = storage.open(origin.name())) {
      RecordReader reader =
          new RecordReader(file, origin, Stamp.LOG, Segment.salt(storeId, number));
      for (Decoder frame = reader.next(); frame != null; frame = reader.next()) {
        if (!gap) {
          try {
            accept(frame, origin, number);
          } catch (IllegalArgumentException e) {
            throw origin.damaged(reader.offset(), e.getMessage());
          }
        }
      }
      if (!gap) {
        lastFile = origin;
        lastOffset = reader.offset();
      } else if (reader.wasSynced()) {
        throw lastFile.damaged(
            lastOffset, "synced writes from number " + expected + " on are missing");
      }
    }
  }

  private void accept(Decoder frame, Origin origin, long segment) {
    int kind = frame.getByte();
    if (kind != Segment.BATCH_FRAME) {
      throw origin.unknown("log record kind " + kind);
    }
    long sequence = frame.getLong();
    if (sequence > expected) {
      gap = true;
    } else if (sequence > flushed) {
      checkArgument(sequence == expected, "a sequence number repeats");
      Batch batch = Batch.decode(frame, origin);
      receiver.receive(sequence, batch, segment);
      expected += batch.count();
    }
  }
}
