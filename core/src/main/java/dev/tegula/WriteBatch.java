package dev.tegula;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;

/**
 * Writes to apply together, in order, with {@link Store#write}.
 *
 * <p>A batch copies what it is given, up to 1 GiB of keys and values, and can be written again or
 * cleared and reused. It is for one thread at a time.
 */
public final class WriteBatch {
  private static final long MAX_BYTES = 1L << 30;
  private static final int MAX_WRITES = 1 << 27;

  final Batch writes = new Batch();

  /** Creates an empty batch. */
  public WriteBatch() {}

  /** Adds a put, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value) {
    return put(key, value, EntryKind.NEVER);
  }

  /** Adds a put whose time to live starts when the batch is written, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value, Duration timeToLive) {
    return put(key, value, -Arguments.millis(timeToLive, "timeToLive"));
  }

  /** Adds a put that expires at an instant, to the millisecond, and returns this batch. */
  public WriteBatch put(byte[] key, byte[] value, Instant expiry) {
    return put(key, value, Arguments.expiry(expiry));
  }

  private WriteBatch put(byte[] key, byte[] value, long expiry) {
    requireRoom(Arguments.key(key).length + Arguments.value(value).length);
    writes.add(key, value, expiry);
    return this;
  }

  /** Adds a deletion, and returns this batch. */
  public WriteBatch delete(byte[] key) {
    requireRoom(Arguments.key(key).length);
    writes.add(key, null);
    return this;
  }

  /** Adds a range tombstone, and returns this batch. Its bounds have a key's size limit. */
  public WriteBatch deleteRange(KeyRange range) {
    byte[] to = Arguments.present(range, "range").to;
    requireRoom(Arguments.key(range.from).length + (to == null ? 0 : Arguments.key(to).length));
    if (!Arrays.equals(range.from, to)) {
      writes.addRange(range.from, to);
    }
    return this;
  }

  private void requireRoom(int bytes) {
    if (writes.userBytes() + bytes > MAX_BYTES || writes.count() == MAX_WRITES) {
      throw new IllegalArgumentException(
          "The batch would be over the limit of 1 GiB or " + MAX_WRITES + " writes. Split it.");
    }
  }

  /** Returns the number of puts and deletions. */
  public int size() {
    return writes.count();
  }

  /** Returns whether there are no writes. */
  public boolean isEmpty() {
    return writes.count() == 0;
  }

  /** Removes every write. */
  public void clear() {
    writes.clear();
  }
}
