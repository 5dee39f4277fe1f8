package dev.tegula.testing;

import java.util.Random;

/** Patterns of writes for a {@link TreeSimulator}. */
public enum Load {
  UNIFORM,
  SEQUENTIAL,
  ZIPFIAN,
  SHIFTING,
  DELETE_HEAVY;

  /** Returns the key of the nth write, from a space of so many keys. */
  long key(Random random, long n, int keys) {
    return switch (this) {
      case UNIFORM, DELETE_HEAVY -> random.nextInt(keys);
      case SEQUENTIAL -> n;
      // Ranks whose logarithm is uniform have a Zipfian frequency. The prime scatters them.
      case ZIPFIAN -> ((long) Math.pow(keys, random.nextDouble())) * 1_000_003 % keys;
      case SHIFTING -> (n / 4 + random.nextInt(keys / 50)) % keys;
    };
  }

  boolean deletes(Random random) {
    return this == DELETE_HEAVY && random.nextInt(10) < 6;
  }
}
