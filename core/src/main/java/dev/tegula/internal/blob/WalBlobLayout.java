package dev.tegula.internal.blob;

import dev.tegula.internal.io.FileContent;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.wal.WalFiles;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** A WAL segment that was kept as a blob file. Each blob is at the offset in its handle. */
record WalBlobLayout(WalFiles files, BlobFileMetadata metadata, FileContent content)
    implements BlobFileLayout {
  static BlobFileLayout open(WalFiles files, BlobFileMetadata metadata, boolean mapped) {
    FileLocation origin = files.origin(metadata.number());
    long length = Math.max(metadata.bytes(), FormatHeader.SIZE);
    FileContent content = FileContent.of(files.open(metadata.number()), length, mapped, origin);
    try {
      byte[] formatHeader = new byte[FormatHeader.SIZE];
      content.read(0, formatHeader);
      if (!FormatHeader.LOG.isAt(formatHeader, 0, origin)) {
        throw origin.damaged(0, "the format header fails its checksum");
      }
      return new WalBlobLayout(files, metadata, content);
    } catch (RuntimeException | Error e) {
      content.close();
      throw e;
    }
  }

  @Override
  public long locate(BlobHandle handle) {
    return handle.offset();
  }

  @Override
  public void forEach(BlobFile.Visitor visitor) {
    AtomicLong next = new AtomicLong(metadata.firstSequence());
    RecordReader reader =
        files.forEachFrame(
            metadata.number(),
            content.file(),
            metadata.bytes(),
            (sequence, end, frame) -> {
              if (sequence == next.get() && sequence <= metadata.lastSequence()) {
                visit(frame, end, next, visitor);
              }
            });
    // Otherwise the blobs in the missing frames would be taken for dead, and dropped.
    if (next.get() <= metadata.lastSequence()) {
      throw files
          .origin(metadata.number())
          .damaged(reader.offset(), "the log records end too early");
    }
  }

  private void visit(Decoder frame, long end, AtomicLong next, BlobFile.Visitor visitor) {
    long arrayStart = end - frame.remaining() - frame.skip(0);
    Batch.forEach(
        frame,
        (kind, bytes, keyAt, keyLength, valueLength) -> {
          long sequence = next.getAndIncrement();
          int size = valueLength - kind.suffix();
          if (kind.isInline() && size >= metadata.smallestValue()) {
            visitor.visit(
                new BlobRecord(sequence, arrayStart + keyAt, keyLength, size),
                Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength));
          }
        });
  }
}
