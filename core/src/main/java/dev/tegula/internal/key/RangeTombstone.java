package dev.tegula.internal.key;

import dev.tegula.spi.Key;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Deletes the versions in a range of user keys that have lower sequence numbers. Immutable. */
public final class RangeTombstone {
  public final byte[] from;

  /** Exclusive, or empty if the range has no end. */
  public final byte[] to;

  public final long sequence;

  public RangeTombstone(byte[] from, byte[] to, long sequence) {
    this.from = from;
    this.to = to;
    this.sequence = sequence;
  }

  public boolean endsAfter(byte[] key, int start, int end) {
    return to.length == 0 || Arrays.compareUnsigned(to, 0, to.length, key, start, end) > 0;
  }

  /** Returns whether it hides an entry of a tree that is in key order. */
  public boolean hides(Entry entry) {
    return entry.sequence < sequence
        && entry.compareKey(from) >= 0
        && endsAfter(entry.key, 0, entry.keyLength);
  }

  /**
   * Returns whether a cursor at this entry, moving in this direction, has yet to pass the range.
   */
  public boolean isNotPassed(Entry entry, Direction direction) {
    return direction == Direction.FORWARD
        ? endsAfter(entry.key, 0, entry.keyLength)
        : entry.compareKey(from) >= 0;
  }

  /** Returns the key to seek in order to pass the range, or null if nothing lies beyond it. */
  public byte @Nullable [] exit(Direction direction) {
    byte[] key = direction == Direction.FORWARD ? to : from;
    return key.length == 0 ? null : key;
  }

  public boolean endsAfter(Key key) {
    byte[] bytes = key.toByteArray();
    return endsAfter(bytes, 0, bytes.length);
  }
}
