package dev.tegula.internal.io;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.util.DirectMemory;
import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A file that is read by position. Its resident sections are copied to direct memory. */
record PositionalContent(ReadableFile file, FileLocation origin, Queue<DirectMemory> residents)
    implements FileContent {
  private static final int PIECE = 128 << 10;

  @Override
  public @Nullable ByteBuffer mapping() {
    return null;
  }

  @Override
  public void read(long position, byte[] into) {
    file.read(position, into, 0, into.length);
  }

  @Override
  public ByteBuffer resident(long position, int length) {
    DirectMemory memory = new DirectMemory(length + Integer.BYTES);
    try {
      ByteBuffer section = fill(memory.bytes(), position, length);
      residents.add(memory);
      return section;
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  private ByteBuffer fill(ByteBuffer bytes, long position, int length) {
    int total = length + Integer.BYTES;
    byte[] piece = new byte[Math.min(total, PIECE)];
    int done = 0;
    while (done < total) {
      int size = Math.min(piece.length, total - done);
      file.read(position + done, piece, 0, size);
      bytes.put(done, piece, 0, size);
      done += size;
    }
    Checksum.verify(bytes, 0, length, origin, position);
    return bytes.slice(0, length).order(LITTLE_ENDIAN);
  }

  long residentBytes() {
    return residents.stream().mapToLong(memory -> memory.bytes().capacity()).sum();
  }

  @Override
  public void requireIntact() {}

  @Override
  public void close() {
    residents.forEach(DirectMemory::close);
    file.close();
  }
}
