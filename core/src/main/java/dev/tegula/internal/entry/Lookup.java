package dev.tegula.internal.entry;

import dev.tegula.spi.Run;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One get on its way through memtables and tables: the key, hashed once, and the best answer. */
public final class Lookup {
  /** The key as its user gave it, and as the {@link KeyOrder} has it. */
  public final byte[] userKey;

  public final byte[] key;
  public final long hash;

  /** The latest write that this lookup may see. */
  public final long visible;

  /** The sequence number of the newest version found, or zero. */
  public long sequence;

  /** That version's value, or null if there is none or it is a deletion. */
  public byte @Nullable [] value;

  /** Where that value is instead, if it is kept out of the tree. */
  public @Nullable Address address;

  /** The first run that was searched, and how many were. */
  public @Nullable Run firstSearched;

  public int searched;

  /** The column of clustered filters that was read last, and where it came from. */
  public @Nullable ByteBuffer column;

  public @Nullable Object columnOwner;

  public int filterNegatives;
  public int filterPositives;
  public int filterFalsePositives;

  Lookup(byte[] userKey, byte[] key, long hash, long visible) {
    this.userKey = userKey;
    this.key = key;
    this.hash = hash;
    this.visible = visible;
  }

  public boolean isFound() {
    return sequence != 0;
  }

  /** Takes a visible version, unless a newer one has been found already. */
  public void offer(long version, Kind kind, ByteBuffer values, int offset, int length) {
    if (version > sequence) {
      sequence = version;
      value = null;
      address = kind == Kind.ADDRESS ? Address.read(values, offset) : null;
      if (kind == Kind.PUT) {
        value = new byte[length];
        values.get(offset, value);
      }
    }
  }
}
