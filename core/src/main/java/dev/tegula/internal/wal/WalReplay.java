package dev.tegula.internal.wal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.ReadableFile;

/**
 * Streams the batches that a crash left in the WAL, up to the first gap in their sequence numbers.
 *
 * <p>A gap is what power loss leaves when it tears one segment and spares the next. But a sync
 * covers all earlier segments, so a gap before anything that was synced is corruption.
 */
public final class WalReplay {
  /** Receives each batch in order, with its segment and its offset there. */
  public interface Receiver {
    void receive(long sequence, Batch batch, long segment, long offset);
  }

  private final WalFiles files;
  private final long flushed;
  private final Receiver receiver;
  private long expected;
  private boolean gap;

  /** Where the frames that are missing would have been. */
  private long lastSegment;

  private long lastOffset;

  private WalReplay(WalFiles files, long firstSegment, long flushed, Receiver receiver) {
    this.files = files;
    this.flushed = flushed;
    this.receiver = receiver;
    this.expected = flushed + 1;
    this.lastSegment = firstSegment;
  }

  /** Replays what follows the flushed sequence number, from the segments that are present. */
  public static void run(WalFiles files, long firstSegment, long flushed, Receiver receiver) {
    files
        .present()
        .tailSet(firstSegment)
        .forEach(new WalReplay(files, firstSegment, flushed, receiver)::read);
  }

  private void read(long number) {
    RecordReader reader;
    try (ReadableFile file = files.open(number)) {
      WalFiles.FrameVisitor frames =
          (sequence, end, writes) -> accept(sequence, writes, number, end);
      reader = files.forEachFrame(number, file, file.size(), frames);
    }
    if (!gap) {
      lastSegment = number;
      lastOffset = reader.offset();
    } else if (reader.wasSynced()) {
      throw files
          .origin(lastSegment)
          .damaged(lastOffset, "synced writes from number " + expected + " on are missing");
    }
  }

  private void accept(long sequence, Decoder writes, long segment, long end) {
    gap |= sequence > expected;
    if (!gap && sequence > flushed) {
      checkArgument(sequence == expected, "a sequence number repeats");
      long offset = end - writes.remaining();
      Batch batch = Batch.decode(writes, () -> files.origin(segment));
      receiver.receive(sequence, batch, segment, offset);
      expected += batch.count();
    }
  }
}
