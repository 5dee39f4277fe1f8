package dev.tegula;

import com.google.common.collect.Comparators;
import dev.tegula.internal.key.Batch;
import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An immutable range of keys, in unsigned bytewise order. */
public final class KeyRange {
  private static final byte[] FIRST_KEY = {};
  private static final KeyRange ALL = new KeyRange(FIRST_KEY, null);

  final byte[] from;
  final byte @Nullable [] to;

  private KeyRange(byte[] from, byte @Nullable [] to) {
    this.from = from;
    this.to = to;
  }

  /** Returns the range of every key. */
  public static KeyRange all() {
    return ALL;
  }

  /** Returns the range of {@code from} and every key after it. */
  public static KeyRange atLeast(byte[] from) {
    return new KeyRange(copy(from, "from"), null);
  }

  /** Returns the range of every key before {@code to}. */
  public static KeyRange below(byte[] to) {
    return new KeyRange(FIRST_KEY, copy(to, "to"));
  }

  /**
   * Returns the range from {@code from}, inclusive, to {@code to}, exclusive.
   *
   * @throws IllegalArgumentException if {@code from} is after {@code to}
   */
  public static KeyRange between(byte[] from, byte[] to) {
    KeyRange range = new KeyRange(copy(from, "from"), copy(to, "to"));
    if (Arrays.compareUnsigned(from, to) > 0) {
      throw new IllegalArgumentException(
          "The range "
              + range
              + " starts after it ends. Give the lower key first, in reverse scans too.");
    }
    return range;
  }

  /** Returns the range of the keys that start with {@code prefix}. */
  public static KeyRange prefix(byte[] prefix) {
    byte[] from = copy(prefix, "prefix");
    for (int i = from.length - 1; i >= 0; i--) {
      if (from[i] != (byte) 0xFF) {
        byte[] to = Arrays.copyOf(from, i + 1);
        to[i]++;
        return new KeyRange(from, to);
      }
    }
    return new KeyRange(from, null);
  }

  /** Returns a span that covers this range. */
  Span span() {
    Key first = Key.of(from);
    return new Span(first, Comparators.max(first, Key.of(to == null ? Batch.afterAllKeys() : to)));
  }

  boolean isEmpty() {
    return Arrays.equals(from, to);
  }

  private static byte[] copy(byte[] bound, String name) {
    return Arguments.present(bound, name).clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyRange that
        && Arrays.equals(from, that.from)
        && Arrays.equals(to, that.to);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(from) + Arrays.hashCode(to);
  }

  @Override
  public String toString() {
    HexFormat hex = HexFormat.of();
    String end = to == null ? "end" : "0x" + hex.formatHex(to);
    return "[0x" + hex.formatHex(from) + ", " + end + ")";
  }
}
