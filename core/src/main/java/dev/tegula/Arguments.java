package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The checks that refuse bad input before anything is written. */
final class Arguments {
  private static final long MAX_BATCH_BYTES = 1L << 30;
  private static final int MAX_BATCH_WRITES = 1 << 27;

  private Arguments() {}

  static <T> T present(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException("The argument '" + name + "' must not be null.");
    }
    return argument;
  }

  static byte[] key(byte[] key) {
    checkArgument(
        present(key, "key").length <= Batch.MAX_KEY,
        "A key of %s bytes is over the limit of 64 KiB. Shorten or hash it.",
        key.length);
    return key;
  }

  static byte[] value(byte[] value) {
    checkArgument(
        present(value, "value").length <= Batch.MAX_VALUE,
        "A value of %s bytes is over the limit of 256 MiB. Split it over several keys.",
        value.length);
    return value;
  }

  static String keyspace(String name) {
    return KeyspaceDefinition.checkName(present(name, "name"));
  }

  /** Throws unless a keyspace belongs to this open store and has not been dropped. */
  static void requireOf(Engine engine, StoreReader keyspace) {
    checkArgument(
        present(keyspace, "keyspace").engine == engine,
        "The keyspace '%s' belongs to another store, or to an earlier open of this one. Get a new handle from Store.keyspace.",
        keyspace.tree.name);
    keyspace.tree.requirePresent();
  }

  /**
   * Throws unless a batch, which the message calls {@code noun}, has room for a write of this size.
   */
  static void requireRoom(Batch batch, int bytes, String noun) {
    checkArgument(
        batch.userBytes() + bytes <= MAX_BATCH_BYTES && batch.count() < MAX_BATCH_WRITES,
        "The %s would be over the limit of 1 GiB or %s writes. Split it into smaller ones.",
        noun,
        MAX_BATCH_WRITES);
  }

  /** Returns the size of a range tombstone, whose bounds have a key's limit. */
  static int sizeOf(KeyRange range) {
    byte[] to = present(range, "range").to;
    return key(range.from).length + (to == null ? 0 : key(to).length);
  }

  static ByteBuffer writable(ByteBuffer into) {
    checkArgument(
        !present(into, "into").isReadOnly(), "The buffer is read-only. Pass a writable one.");
    return into;
  }

  /** Converts a duration, which must be positive, to milliseconds, rounding up. */
  static long millis(Duration time, String name) {
    checkArgument(
        !present(time, name).isNegative() && !time.isZero(),
        "The argument '%s' must be positive, not %s.",
        name,
        time);
    return time.toSeconds() >= Long.MAX_VALUE / 1000
        ? Long.MAX_VALUE
        : time.plusNanos(999_999).toMillis();
  }

  static long expiry(Instant instant) {
    return present(instant, "expiry").getEpochSecond() >= Long.MAX_VALUE / 1000
        ? EntryKind.NEVER
        : instant.isBefore(Instant.EPOCH) ? 0 : instant.toEpochMilli();
  }

  /** Wraps a bulk load's entries, checking their sizes and order and copying each key. */
  static Iterator<Map.Entry<byte[], byte[]>> ascending(
      Iterator<? extends Map.Entry<byte[], byte[]>> entries) {
    present(entries, "entries");
    return new Iterator<>() {
      private byte @Nullable [] previous;
      private long count;

      @Override
      public boolean hasNext() {
        return entries.hasNext();
      }

      @Override
      public Map.Entry<byte[], byte[]> next() {
        Map.Entry<byte[], byte[]> entry = present(entries.next(), "entry");
        byte[] key = key(entry.getKey()).clone();
        count++;
        checkArgument(
            previous == null || Arrays.compareUnsigned(previous, key) < 0,
            "Key number %s of the load is not after the one before it. Sort the keys as unsigned bytes, with no repeats.",
            count);
        previous = key;
        return Map.entry(key, value(entry.getValue()));
      }
    };
  }
}
