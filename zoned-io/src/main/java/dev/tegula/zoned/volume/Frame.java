package dev.tegula.zoned.volume;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One write of a stream. It says where it belongs, so it is found after a crash with no word in the
 * journal. The engine checks the payload.
 *
 * <pre>
 * checksum u32 | length u32 | position in the file u64 | payload | zeroes to the end of the block
 * </pre>
 *
 * <p>The checksum covers the file's salt and the frame's place too, so neither another file's frame
 * nor a user's value can pass for it.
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

  /** Returns the payloads of a file's frames from an offset on, the last perhaps cut short. */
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
