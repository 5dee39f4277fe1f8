package dev.tegula.zoned.volume;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.CorruptionException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one zone of the journal holds: a record of every file, and then records of changes.
 *
 * <pre>
 * record: magic u64 | version u32 | generation u64 | synced u64 | first zone u32 | second zone u32
 *         | length u32 | payload checksum u32 | header checksum u32 | entries | zeroes
 * </pre>
 *
 * <p>Each record starts a block, and says up to which offset the zone had been synced. An empty one
 * follows each sync. That tells damage from a torn tail, and the first of them seals the chapter.
 *
 * @param files the outcome of all the records, by name
 */
record JournalSegment(ZonePair zonePair, boolean sealed, Map<String, JournalEntry> files) {
  static final int HEADER = 48;
  private static final long MAGIC = 0x6E4A616C75676554L; // "TegulaJn"
  private static final int VERSION = 1;

  /** A chapter's zone, the zone of the chapters before and after it, and its number. */
  record ZonePair(int zone, int partner, long generation) {
    ZonePair opposite(long later) {
      return new ZonePair(/* zone= */ partner, /* partner= */ zone, later);
    }
  }

  private record Commit(ZonePair zonePair, long synced, ByteBuffer payload) {}

  static byte[] record(ZonePair zonePair, long synced, byte[] payload, int blockSize) {
    byte[] bytes =
        new byte[Math.toIntExact(Blocks.ceiling((long) HEADER + payload.length, blockSize))];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    out.putLong(MAGIC).putInt(VERSION).putLong(zonePair.generation).putLong(synced);
    out.putInt(zonePair.zone).putInt(zonePair.partner);
    out.putInt(payload.length).putInt(Integrity.checksum(payload, 0, payload.length));
    out.putInt(Integrity.checksum(bytes, 0, out.position())).put(payload);
    return bytes;
  }

  /**
   * Reads a zone, and returns nothing unless it starts with a whole record.
   *
   * @throws CorruptionException if the records stop amid bytes that were synced
   */
  static Optional<JournalSegment> read(ZoneScanner scanner, String location, int zones) {
    String origin = "The journal in zone " + scanner.zone + " of " + location;
    Map<String, JournalEntry> files = new TreeMap<>();
    Commit last = null;
    long offset = 0;
    try {
      for (Commit next = at(scanner, 0); next != null; next = at(scanner, offset)) {
        offset += Blocks.ceiling((long) HEADER + next.payload.remaining(), scanner.blockSize);
        for (JournalEntry entry : JournalCodec.decode(next.payload, zones)) {
          files.compute(
              entry.name(), (name, old) -> entry instanceof JournalEntry.Deleted ? null : entry);
        }
        last = next;
      }
      for (long later = offset; later < scanner.limit; later += scanner.blockSize) {
        Commit stray = at(scanner, later);
        if (stray != null && stray.synced > offset) {
          throw Integrity.damaged(origin, offset, "a record that was synced fails its checksum");
        }
      }
    } catch (IllegalArgumentException e) {
      throw Integrity.unknown(origin, e.getMessage());
    }
    return Optional.ofNullable(last)
        .map(end -> new JournalSegment(end.zonePair, end.synced > 0, files));
  }

  private static @Nullable Commit at(ZoneScanner scanner, long offset) {
    if (offset + HEADER > scanner.limit) {
      return null;
    }
    ByteBuffer header = scanner.at(offset, HEADER);
    int checksumAt = HEADER - Integer.BYTES;
    if (header.getLong() != MAGIC || header.getInt(checksumAt) != checksum(header, checksumAt)) {
      return null;
    }
    int version = header.getInt();
    checkArgument(version == VERSION, "journal format version %s", version);
    long generation = header.getLong();
    long synced = header.getLong();
    ZonePair zonePair = new ZonePair(header.getInt(), header.getInt(), generation);
    int length = header.getInt();
    int checksum = header.getInt();
    if (zonePair.zone != scanner.zone || length < 0 || length > scanner.limit - offset - HEADER) {
      return null;
    }
    ByteBuffer payload =
        scanner.at(offset, HEADER + length).slice(HEADER, length).order(LITTLE_ENDIAN);
    return checksum == checksum(payload, length) ? new Commit(zonePair, synced, payload) : null;
  }

  private static int checksum(ByteBuffer bytes, int length) {
    return Integrity.checksum(bytes.array(), bytes.arrayOffset(), length);
  }
}
