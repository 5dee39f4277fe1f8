package dev.tegula.internal.table.format;

import dev.tegula.internal.util.Encoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** The kinds of filter. Each table records its own, so a store may hold a mixture. */
public enum FilterKind {
  BLOCKED(2),
  GUAVA(1);

  private final int code;

  FilterKind(int code) {
    this.code = code;
  }

  public static Optional<FilterKind> of(int code) {
    return Arrays.stream(values()).filter(kind -> kind.code == code).findFirst();
  }

  public int code() {
    return code;
  }

  /** Writes the filter of the first {@code count} hashes, for a {@code position} in its table. */
  public void write(long[] hashes, int count, int bitsPerKey, long position, Encoder out) {
    switch (this) {
      case BLOCKED -> BlockedBloomFilter.write(hashes, count, bitsPerKey, position, out);
      case GUAVA -> GuavaBloomFilter.write(hashes, count, bitsPerKey, out);
    }
  }

  /**
   * Returns the filter that fills the buffer, without copying it.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public Filter read(ByteBuffer bytes) {
    return switch (this) {
      case BLOCKED -> new BlockedBloomFilter(bytes);
      case GUAVA -> new GuavaBloomFilter(bytes);
    };
  }
}
