package dev.tegula.internal.key;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.KeyHash;
import java.util.Arrays;

/**
 * How one store hashes and orders its keys.
 *
 * <p>A key's 128-bit hash has two halves. One, called its hash, serves memtables and Bloom filters.
 * The other, its <em>place</em>, is its position in hash order. A hashed store's memtables and
 * tables prefix each user key with its place, so sorting and merging work unchanged and collisions
 * are harmless. The WAL and blob files hold user keys.
 */
public final class KeyOrder {
  private final long seed;
  private final KeyHash hashes;
  private final KeyHash places;
  private final int prefix;

  /** {@code mask} is that of {@link KeyHash}: all ones, except in tests. */
  public KeyOrder(long seed, boolean hashed, long mask) {
    this.seed = seed;
    this.hashes = KeyHash.of(seed, 0, mask);
    this.places = KeyHash.of(seed, 1, mask);
    this.prefix = hashed ? Long.BYTES : 0;
  }

  public long seed() {
    return seed;
  }

  public boolean isHashed() {
    return prefix > 0;
  }

  /** Returns how many bytes precede the user key in an entry's key. */
  public int prefix() {
    return prefix;
  }

  public long hash(byte[] bytes, int from, int to) {
    return hashes.of(bytes, from, to);
  }

  public long hash(Entry entry) {
    return hashes.of(entry.key, prefix, entry.keyLength);
  }

  public long place(byte[] bytes, int from, int to) {
    return places.of(bytes, from, to);
  }

  /** Returns a user key as memtables and tables hold it, which may be the same array. */
  public byte[] treeKey(byte[] key) {
    if (prefix == 0) {
      return key;
    }
    byte[] placed = new byte[prefix + key.length];
    Bytes.setLong(placed, 0, Long.reverseBytes(place(key, 0, key.length)));
    System.arraycopy(key, 0, placed, prefix, key.length);
    return placed;
  }

  public byte[] userKey(Entry entry) {
    return Arrays.copyOfRange(entry.key, prefix, entry.keyLength);
  }

  public GetContext lookup(byte[] key, long visible) {
    return new GetContext().start(this, key, visible);
  }
}
