package dev.tegula.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.Cursor;
import dev.tegula.Options;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Short ways to say keys, values and contents in tests. */
public final class Data {
  /** Options under which a few thousand writes make a deep tree. */
  public static final Map<String, String> TINY =
      Map.of("memtable.size", "16K", "table.size", "8K", "level.base", "32K", "level.growth", "3");

  private Data() {}

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  public static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  /** Returns a key that sorts as its number does. */
  public static byte[] key(long number) {
    return bytes("key" + Long.toString(1_000_000_000L + number).substring(1));
  }

  /** Returns incompressible bytes that depend on the seed alone. */
  public static byte[] value(long seed, int length) {
    byte[] value = new byte[length];
    new SplittableRandom(seed).nextBytes(value);
    return value;
  }

  public static byte[] encode(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  public static long decode(byte[] bytes) {
    return bytes == null ? 0 : ByteBuffer.wrap(bytes).getLong();
  }

  /** Returns {@link #TINY} with more options, given as alternating keys and values. */
  public static Options tiny(String... more) {
    Options.Builder options = Options.from(TINY).toBuilder();
    for (int i = 0; i < more.length; i += 2) {
      options.set(more[i], more[i + 1]);
    }
    return options.build();
  }

  /** Drains and closes a cursor, and returns its entries as {@code key=value}. */
  public static List<String> entries(Cursor cursor) {
    try (cursor) {
      List<String> entries = new ArrayList<>();
      while (cursor.next()) {
        entries.add(text(cursor.key()) + "=" + text(cursor.value()));
      }
      return entries;
    }
  }
}
