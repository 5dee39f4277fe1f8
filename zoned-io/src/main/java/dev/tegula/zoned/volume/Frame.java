package dev.tegula.zoned.volume;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One write of a WAL or manifest file. Its header gives its position in the file, so recovery can
 * find it without a journal entry for each write. The payload has no checksum here, since the
 * engine has its own.
 *
 * <pre>
 * checksum u32 | length u32 | position in the file u64 | payload | zeroes to the end of the block
 * </pre>
 *
 * <p>The header's checksum also covers the file's random salt and the frame's zone and offset. So
 * neither another file's frame nor a user's value can be mistaken for it.
 */
final class Frame {
  static final int HEADER = 16;

  private Frame() {}

  static void writeHeader(
      byte[] into, long salt, int zone, long offset, long position, int length) {
    ByteBuffer.wrap(into)
        .order(LITTLE_ENDIAN)
        .putInt(checksum(salt, zone, offset, position, length))
        .putInt(length)
        .putLong(position);
  }

  /**
   * Scans a zone from an offset, and returns the payload extents of the frames with this salt.
   * After power loss, the last one may extend past the write pointer.
   */
  static List<JournalEntry.StoredExtent> scan(ZoneScanner scanner, long from, long salt) {
    List<JournalEntry.StoredExtent> pieces = new ArrayList<>();
    long offset = from;
    while (offset < scanner.limit) {
      ByteBuffer header = scanner.at(offset, HEADER);
      int checksum = header.getInt();
      int length = header.getInt();
      long position = header.getLong();
      boolean found =
          length > 0
              && position >= 0
              && checksum == checksum(salt, scanner.zone, offset, position, length);
      if (found) {
        pieces.add(new JournalEntry.StoredExtent(position, scanner.zone, offset + HEADER, length));
      }
      offset += Blocks.ceiling(HEADER + (found ? (long) length : 0), scanner.blockSize);
    }
    return pieces;
  }

  private static int checksum(long salt, int zone, long offset, long position, int length) {
    ByteBuffer fields = ByteBuffer.allocate(32).order(LITTLE_ENDIAN);
    fields.putLong(salt).putInt(zone).putLong(offset).putLong(position).putInt(length);
    return Integrity.checksum(fields.array(), 0, fields.position());
  }
}
