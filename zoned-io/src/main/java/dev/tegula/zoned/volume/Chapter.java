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
record Chapter(Place place, boolean sealed, Map<String, Entry> files) {
  static final int HEADER = 48;
  private static final long MAGIC = 0x6E4A616C75676554L; // "TegulaJn"
  private static final int VERSION = 1;

  /** A chapter's zone, the zone of the chapters before and after it, and its number. */
  record Place(int zone, int partner, long generation) {
    Place opposite(long later) {
      return new Place(/* zone= */ partner, /* partner= */ zone, later);
    }
  }

  private record Commit(Place place, long synced, ByteBuffer payload) {}

  static byte[] record(Place place, long synced, byte[] payload, int blockSize) {
    byte[] bytes =
        new byte[Math.toIntExact(Blocks.ceiling((long) HEADER + payload.length, blockSize))];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    out.putLong(MAGIC).putInt(VERSION).putLong(place.generation).putLong(synced);
    out.putInt(place.zone).putInt(place.partner);
    out.putInt(payload.length).putInt(Integrity.checksum(payload, 0, payload.length));
    out.putInt(Integrity.checksum(bytes, 0, out.position())).put(payload);
    return bytes;
  }

  /**
   * Reads a zone, and returns nothing unless it starts with a whole record.
   *
   * @throws CorruptionException if the records stop amid bytes that were synced
   */
  static Optional<Chapter> read(Window window, String location, int zones) {
    String origin = "The journal in zone " + window.zone + " of " + location;
    Map<String, Entry> files = new TreeMap<>();
    Commit last = null;
    long offset = 0;
    try {
      for (Commit next = at(window, 0); next != null; next = at(window, offset)) {
        offset += Blocks.ceiling((long) HEADER + next.payload.remaining(), window.blockSize);
        for (Entry entry : Entries.decode(next.payload, zones)) {
          files.compute(entry.name(), (name, old) -> entry instanceof Entry.Gone ? null : entry);
        }
        last = next;
      }
      for (long later = offset; later < window.limit; later += window.blockSize) {
        Commit stray = at(window, later);
        if (stray != null && stray.synced > offset) {
          throw Integrity.damaged(origin, offset, "a record that was synced fails its checksum");
        }
      }
    } catch (IllegalArgumentException e) {
      throw Integrity.unknown(origin, e.getMessage());
    }
    return Optional.ofNullable(last).map(end -> new Chapter(end.place, end.synced > 0, files));
  }

  private static @Nullable Commit at(Window window, long offset) {
    if (offset + HEADER > window.limit) {
      return null;
    }
    ByteBuffer header = window.at(offset, HEADER);
    int checksumAt = HEADER - Integer.BYTES;
    if (header.getLong() != MAGIC || header.getInt(checksumAt) != checksum(header, checksumAt)) {
      return null;
    }
    int version = header.getInt();
    checkArgument(version == VERSION, "journal format version %s", version);
    long generation = header.getLong();
    long synced = header.getLong();
    Place place = new Place(header.getInt(), header.getInt(), generation);
    int length = header.getInt();
    int checksum = header.getInt();
    if (place.zone != window.zone || length < 0 || length > window.limit - offset - HEADER) {
      return null;
    }
    ByteBuffer payload =
        window.at(offset, HEADER + length).slice(HEADER, length).order(LITTLE_ENDIAN);
    return checksum == checksum(payload, length) ? new Commit(place, synced, payload) : null;
  }

  private static int checksum(ByteBuffer bytes, int length) {
    return Integrity.checksum(bytes.array(), bytes.arrayOffset(), length);
  }
}
