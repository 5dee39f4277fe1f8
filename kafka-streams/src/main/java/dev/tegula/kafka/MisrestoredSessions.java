package dev.tegula.kafka;

import com.google.common.collect.Range;
import dev.tegula.Cursor;
import dev.tegula.Store;
import java.nio.ByteBuffer;
import java.time.Instant;

/**
 * Detects the damage that a restore did to sessions with headers under layout 1. Streams takes a
 * store that does not manage its offsets for a timestamped one, and inserts the changelog record's
 * timestamp between the headers and the payload.
 *
 * <p>Nothing marks such a value, so this looks for a payload that starts with a timestamp. In the
 * DSL that timestamp is always within the session. A processor may write a session at any time, so
 * a plausible date counts too. A false alarm costs one restore.
 */
final class MisrestoredSessions {
  private static final Range<Long> PLAUSIBLE_DATES =
      Range.closedOpen(
          Instant.parse("2000-01-01T00:00:00Z").toEpochMilli(),
          Instant.parse("2100-01-01T00:00:00Z").toEpochMilli());

  private MisrestoredSessions() {}

  static boolean mayBeIn(Store store, StoreSchema schema) {
    if (schema.kind() != StoreSchema.Kind.SESSION || schema.format() != ValueFormat.HEADERS) {
      return false;
    }
    try (Cursor rows = store.scan(schema.rows())) {
      while (rows.next()) {
        byte[] entry = schema.entryOfRow(rows.key());
        long start = ByteBuffer.wrap(entry).getLong(entry.length - Long.BYTES);
        ByteBuffer payload = payload(rows.value());
        if (payload.remaining() >= Long.BYTES) {
          long time = payload.getLong();
          if ((start <= time && time <= schema.time(entry)) || PLAUSIBLE_DATES.contains(time)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** Skips the headers of a value, which follow their length as a zigzag varint. */
  private static ByteBuffer payload(byte[] value) {
    ByteBuffer buffer = ByteBuffer.wrap(value);
    int zigzag = 0;
    for (int shift = 0; buffer.hasRemaining(); shift += 7) {
      byte next = buffer.get();
      zigzag |= (next & 0x7F) << shift;
      if (next >= 0) {
        break;
      }
    }
    return buffer.position(buffer.position() + Math.min(zigzag >>> 1, buffer.remaining()));
  }
}
