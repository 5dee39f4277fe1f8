package dev.tegula.internal.io;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A file that is read by position. Its resident sections are copied to direct memory, or to the
 * heap while that is scarce, since a flush must open its new table before it can free its memtable.
 */
record PositionalContent(ReadableFile file, FileLocation origin, Queue<Section> residents)
    implements FileContent {
  record Section(int bytes, Runnable free) {}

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
    int total = length + Integer.BYTES;
    if (DirectLimit.isScarce(total)) {
      ByteBuffer section = fill(Bytes.wrap(new byte[total]), position, length);
      residents.add(new Section(total, () -> {}));
      return section;
    }
    DirectMemory memory = new DirectMemory(total);
    try {
      ByteBuffer section = fill(memory.bytes(), position, length);
      residents.add(new Section(total, memory::close));
      return section;
    } catch (RuntimeException | Error e) {
      memory.close();
      throw e;
    }
  }

  private ByteBuffer fill(ByteBuffer bytes, long position, int length) {
    int total = bytes.capacity();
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
    return residents.stream().mapToLong(Section::bytes).sum();
  }

  @Override
  public void requireIntact() {}

  @Override
  public void close() {
    residents.forEach(section -> section.free.run());
    file.close();
  }
}
