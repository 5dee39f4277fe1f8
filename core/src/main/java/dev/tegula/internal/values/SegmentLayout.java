package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.format.Content;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.RecordReader;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** A segment of the log that was kept. Its values are where their addresses say. */
record SegmentLayout(SegmentFiles files, ValueRun run, Content content) implements Layout {
  static Layout open(SegmentFiles files, ValueRun run, boolean mapped) {
    Origin origin = files.origin(run.number());
    ReadableFile file = files.open(run.number());
    Content content = null;
    try {
      content = Content.of(file, Math.max(run.bytes(), Stamp.SIZE), mapped, origin);
      byte[] stamp = new byte[Stamp.SIZE];
      content.read(0, stamp);
      if (!Stamp.LOG.isAt(stamp, 0, origin)) {
        throw origin.damaged(0, "the stamp fails its checksum");
      }
      return new SegmentLayout(files, run, content);
    } catch (RuntimeException | Error e) {
      if (content != null) {
        content.close();
      }
      files.release(run.number());
      throw e;
    }
  }

  @Override
  public long locate(Address address) {
    return address.offset();
  }

  @Override
  public void forEachKey(ValueFile.KeyVisitor visitor) {
    AtomicLong next = new AtomicLong(run.firstSequence());
    Batch.Visitor writes =
        (kind, bytes, keyAt, keyLength, valueLength) -> {
          long sequence = next.getAndIncrement();
          if (kind.isInline()) {
            visitor.visit(sequence, Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength));
          }
        };
    RecordReader reader =
        files.forEachFrame(
            run.number(),
            content.file(),
            run.bytes(),
            (sequence, end, frame) -> {
              if (sequence == next.get() && sequence <= run.lastSequence()) {
                Batch.forEach(frame, writes);
              }
            });
    // Stopping short would pass for all the later values being dead.
    if (next.get() <= run.lastSequence()) {
      throw files.origin(run.number()).damaged(reader.offset(), "the frames stop early");
    }
  }

  @Override
  public void close() {
    content.close();
    files.release(run.number());
  }
}
