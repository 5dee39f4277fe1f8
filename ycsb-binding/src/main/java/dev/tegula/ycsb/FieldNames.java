package dev.tegula.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Converts field names to and from UTF-8. Every record repeats the same few names, so the latest
 * are kept, in slots chosen by hash, and a conversion rarely allocates. Not thread-safe.
 */
final class FieldNames {
  private static final int SLOTS = 256;

  private final String[] texts = new String[SLOTS];
  private final byte[][] encodings = new byte[SLOTS][];

  /** Returns the bytes of {@code name}, which the caller must not change. */
  byte[] encode(String name) {
    int slot = name.hashCode() & (SLOTS - 1);
    if (!name.equals(texts[slot])) {
      texts[slot] = name;
      encodings[slot] = name.getBytes(UTF_8);
    }
    return encodings[slot];
  }

  String decode(byte[] bytes, int from, int to) {
    int hash = 0;
    for (int i = from; i < to; i++) {
      // The hash of String, so encode and decode use the same slot for an ASCII name.
      hash = 31 * hash + bytes[i];
    }
    int slot = hash & (SLOTS - 1);
    byte[] known = encodings[slot];
    if (known == null || !Arrays.equals(known, 0, known.length, bytes, from, to)) {
      texts[slot] = new String(bytes, from, to - from, UTF_8);
      encodings[slot] = Arrays.copyOfRange(bytes, from, to);
    }
    return texts[slot];
  }
}
