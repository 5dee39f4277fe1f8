package dev.tegula.internal.table.format;

import dev.tegula.internal.util.Encoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/** The kinds of filter. Each table records its own, so a store may hold a mixture. */
public enum FilterKind {
  BLOCKED(2) {
    @Override
    public void write(long[] hashes, int count, int bitsPerKey, long position, Encoder out) {
      BlockedBloomFilter.write(hashes, count, bitsPerKey, position, out);
    }

    @Override
    public Filter read(ByteBuffer bytes) {
      return new BlockedBloomFilter(bytes);
    }
  },
  GUAVA(1) {
    @Override
    public void write(long[] hashes, int count, int bitsPerKey, long position, Encoder out) {
      GuavaBloomFilter.write(hashes, count, bitsPerKey, out);
    }

    @Override
    public Filter read(ByteBuffer bytes) {
      return new GuavaBloomFilter(bytes);
    }
  };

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

  /**
   * Writes the filter of the first {@code count} hashes, which will be at a position of its table.
   */
  public abstract void write(long[] hashes, int count, int bitsPerKey, long position, Encoder out);

  /**
   * Returns the filter that fills the buffer, without copying it.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public abstract Filter read(ByteBuffer bytes);
}
