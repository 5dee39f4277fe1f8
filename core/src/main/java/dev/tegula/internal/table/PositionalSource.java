package dev.tegula.internal.table;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.bytes.DirectMemory;
import dev.tegula.internal.format.Origin;
import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A table that is read a block at a time, with its index and filter kept in direct memory. */
final class PositionalSource implements Source {
  private static final int PIECE = 128 << 10;

  private final ReadableFile file;
  private final Origin origin;
  private @Nullable DirectMemory metadata;

  PositionalSource(ReadableFile file, Origin origin) {
    this.file = file;
    this.origin = origin;
  }

  @Override
  public ByteBuffer metadata(long offset, int length) {
    int total = length + Integer.BYTES;
    metadata = new DirectMemory(total);
    ByteBuffer bytes = metadata.bytes();
    byte[] piece = new byte[Math.min(total, PIECE)];
    int done = 0;
    while (done < total) {
      int size = Math.min(piece.length, total - done);
      file.read(offset + done, piece, 0, size);
      bytes.put(done, piece, 0, size);
      done += size;
    }
    Source.verify(bytes, 0, length, origin, offset);
    return bytes.slice(0, length);
  }

  @Override
  public void load(int number, long start, long end, Block into) {
    byte[] block = new byte[(int) (end - start)];
    file.read(start, block, 0, block.length);
    Source.verifyBlock(Bytes.wrap(block), 0, block.length, into, origin, start);
  }

  @Override
  public void requireIntact() {}

  @Override
  public void close() {
    if (metadata != null) {
      metadata.close();
    }
  }
}
