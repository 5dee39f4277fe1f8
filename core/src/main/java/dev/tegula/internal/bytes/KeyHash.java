package dev.tegula.internal.bytes;

/** The 64-bit hash of a key, for memtables and filters. Filters are stored, so it cannot change. */
public final class KeyHash {
  private static final long GOLDEN = 0x9E3779B97F4A7C15L;
  private static final long ODD = 0xD6E8FEB86659FD93L;

  private KeyHash() {}

  public static long of(byte[] bytes, int from, int to) {
    long hash = GOLDEN * (to - from + 1);
    for (int at = from; at < to; at += Long.BYTES) {
      hash = fold(hash ^ Bytes.head(bytes, at, to), ODD);
    }
    return fold(hash, GOLDEN);
  }

  private static long fold(long a, long b) {
    return a * b ^ Math.multiplyHigh(a, b);
  }
}
