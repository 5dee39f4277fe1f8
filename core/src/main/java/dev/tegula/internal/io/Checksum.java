package dev.tegula.internal.io;

import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** CRC32C, the one checksum of every format. */
public final class Checksum {
  private static final int COPY = 1 << 10;
  private static final int PIECE = 64 << 10;

  private Checksum() {}

  public static int of(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  /**
   * Checksums a direct buffer through a copy. The JVM survives a fault (SIGBUS) while it copies
   * from a mapping, but not inside its CRC intrinsic.
   */
  public static int of(ByteBuffer bytes, int offset, int length) {
    if (bytes.hasArray()) {
      return of(bytes.array(), bytes.arrayOffset() + offset, length);
    }
    CRC32C crc = new CRC32C();
    byte[] piece = new byte[Math.min(length, COPY)];
    int done = 0;
    while (done < length) {
      int size = Math.min(piece.length, length - done);
      bytes.get(offset + done, piece, 0, size);
      crc.update(piece, 0, size);
      done += size;
    }
    return (int) crc.getValue();
  }

  /** Checks bytes against the checksum after them. {@code position} is their file offset. */
  public static void verify(
      ByteBuffer bytes, int start, int length, FileLocation origin, long position) {
    if (of(bytes, start, length) != bytes.getInt(start + length)) {
      throw origin.damaged(position, "the " + length + " bytes there fail their checksum");
    }
  }

  /** Checksums part of a file, in bounded memory. */
  public static int of(ReadableFile file, long position, long length) {
    CRC32C crc = new CRC32C();
    Chunks.read(
        file, position, position + length, PIECE, (bytes, size) -> crc.update(bytes, 0, size));
    return (int) crc.getValue();
  }
}
