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
 * The contents of one journal zone: a snapshot record that lists every file, followed by records of
 * changes.
 *
 * <pre>
 * record: magic u64 | version u32 | generation u64 | synced u64 | first zone u32 | second zone u32
 *         | length u32 | payload checksum u32 | header checksum u32 | entries | zeroes
 * </pre>
 *
 * <p>Each record starts on a block boundary, and holds the offset up to which the zone had been
 * synced. An empty record follows each sync. So recovery can tell corruption from a torn tail: a
 * bad record is corrupt if a later one says that it was synced. The first empty record seals the
 * segment, which proves that its snapshot is durable.
 *
 * @param files the files by name, after all the records are applied
 */
record JournalSegment(ZonePair zonePair, boolean sealed, Map<String, JournalEntry> files) {
  static final int HEADER = 48;
  private static final long MAGIC = 0x6E4A616C75676554L; // "TegulaJn"
  private static final int VERSION = 1;

  /**
   * A segment's zone and generation, and the journal's other zone, which holds the previous and
   * next segments.
   */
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
   * Reads the segment in a zone. Returns empty unless the zone starts with a valid record.
   *
   * @throws CorruptionException if a record that was synced is invalid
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
