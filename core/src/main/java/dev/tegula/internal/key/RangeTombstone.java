package dev.tegula.internal.key;

import dev.tegula.spi.Key;
import java.util.Arrays;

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

  public boolean endsAfter(Key key) {
    byte[] bytes = key.toByteArray();
    return endsAfter(bytes, 0, bytes.length);
  }
}
