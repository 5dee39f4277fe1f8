package dev.tegula.internal.util;

/**
 * A seeded 64-bit hash of keys. It is part of the table format, so it cannot change. Both factors
 * of each product are mixed with the seed, so keys cannot be chosen to collide without knowing it.
 *
 * @param mask the bits that are kept: all of them, unless a test wants collisions
 */
public record KeyHash(long start, long salt, long mask) {
  /** 2^64 over the golden ratio. Multiplying by it spreads any bits over the high ones. */
  public static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private static final long ODD = 0xD6E8FEB86659FD93L;

  /** Returns one of the independent hashes that a seed gives. */
  public static KeyHash of(long seed, int lane, long mask) {
    return new KeyHash(spread(seed, 2 * lane + 1), spread(seed, 2 * lane + 2), mask);
  }

  private static long spread(long seed, int step) {
    return fold(fold(seed + step * GOLDEN, ODD), GOLDEN);
  }

  public long of(byte[] bytes, int from, int to) {
    long hash = start + GOLDEN * (to - from);
    for (int at = from; at < to; at += 2 * Long.BYTES) {
      hash = fold(hash ^ Bytes.head(bytes, at, to), salt ^ Bytes.head(bytes, at + Long.BYTES, to));
    }
    return fold(fold(hash, ODD), GOLDEN) & mask;
  }

  private static long fold(long a, long b) {
    return a * b ^ Math.multiplyHigh(a, b);
  }
}
