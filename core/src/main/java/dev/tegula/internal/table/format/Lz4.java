package dev.tegula.internal.table.format;

import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.KeyHash;
import java.util.Arrays;

/**
 * The LZ4 block format, in plain Java that moves eight bytes at a time.
 *
 * <pre>
 * sequence: token u8 | more literal length | literals | distance u16 | more match length
 * </pre>
 *
 * <p>A token has four bits for each length, and the last sequence ends after its literals. An
 * instance holds the compressor's hash table, and is for one thread at a time.
 */
final class Lz4 {
  private static final int MIN_MATCH = 4;
  private static final int MAX_DISTANCE = 0xFFFF;

  /** A length of this much goes on in the bytes that follow. */
  private static final int LONG_LENGTH = 15;

  /**
   * The format forbids a match to start this close to the end, or to reach into the last literals.
   */
  private static final int NO_MATCH_START = 12;

  private static final int LAST_LITERALS = 5;

  /** The search takes longer steps after each 2^5 bytes without a match. */
  private static final int SKIP_BITS = 5;

  private static final int HASH_BITS = 12;

  /** A short copy moves this many bytes whatever its length, which spares a loop. */
  private static final int WILD = 2 * Long.BYTES;

  /** The low 16 bits of the last position with each hash, which is all that a distance needs. */
  private final char[] positions = new char[1 << HASH_BITS];

  static int maxCompressedLength(int length) {
    return length + length / 255 + 2 * WILD;
  }

  /** Compresses the start of an array to an offset of another, and returns where that ends. */
  int compress(byte[] in, int length, byte[] out, int offset) {
    Arrays.fill(positions, (char) 0);
    int written = offset;
    int anchor = 0;
    int at = 1;
    while (at < length - NO_MATCH_START) {
      int distance = (at - remember(in, at)) & MAX_DISTANCE;
      if (distance == 0 || Bytes.getInt(in, at - distance) != Bytes.getInt(in, at)) {
        at += 1 + ((at - anchor) >>> SKIP_BITS);
        continue;
      }
      int end = matchEnd(in, at + MIN_MATCH, distance, length - LAST_LITERALS);
      while (at > anchor && at > distance && in[at - 1] == in[at - 1 - distance]) {
        at--;
      }
      int match = end - at - MIN_MATCH;
      written = writeLiterals(in, anchor, at - anchor, Math.min(match, LONG_LENGTH), out, written);
      out[written] = (byte) distance;
      out[written + 1] = (byte) (distance >>> 8);
      written = writeLength(match, out, written + 2);
      if (end < length - NO_MATCH_START) {
        remember(in, end - 2);
      }
      anchor = end;
      at = end;
    }
    return writeLiterals(in, anchor, length - anchor, 0, out, written);
  }

  /** Notes a position under the hash of its five bytes, and returns the one that was there. */
  private int remember(byte[] in, int at) {
    int hash = (int) (((Bytes.getLong(in, at) << 24) * KeyHash.GOLDEN) >>> (Long.SIZE - HASH_BITS));
    int earlier = positions[hash];
    positions[hash] = (char) at;
    return earlier;
  }

  private static int matchEnd(byte[] in, int from, int distance, int limit) {
    int at = from;
    while (at + Long.BYTES <= limit) {
      long difference = Bytes.getLong(in, at) ^ Bytes.getLong(in, at - distance);
      if (difference != 0) {
        return at + (Long.numberOfTrailingZeros(difference) >>> 3);
      }
      at += Long.BYTES;
    }
    while (at < limit && in[at] == in[at - distance]) {
      at++;
    }
    return at;
  }

  private static int writeLiterals(byte[] in, int from, int count, int match, byte[] out, int at) {
    out[at] = (byte) (Math.min(count, LONG_LENGTH) << 4 | match);
    int to = writeLength(count, out, at + 1);
    copy(in, from, out, to, count);
    return to + count;
  }

  private static int writeLength(int length, byte[] out, int from) {
    int at = from;
    for (int rest = length - LONG_LENGTH; rest >= 0; rest -= 255) {
      out[at++] = (byte) Math.min(rest, 255);
    }
    return at;
  }

  /** It may overwrite a few bytes after the copy. */
  private static void copy(byte[] in, int from, byte[] out, int to, int count) {
    if (count <= WILD && from <= in.length - WILD && to <= out.length - WILD) {
      Bytes.setLong(out, to, Bytes.getLong(in, from));
      Bytes.setLong(out, to + Long.BYTES, Bytes.getLong(in, from + Long.BYTES));
    } else {
      System.arraycopy(in, from, out, to, count);
    }
  }

  /**
   * Decompresses the start of an array to that of another, and returns the size. It may overwrite
   * the rest of {@code out}. Malformed input gives -1 or an {@link IndexOutOfBoundsException}.
   */
  static int decompress(byte[] in, int length, byte[] out) {
    int read = 0;
    int written = 0;
    while (true) {
      int token = in[read++] & 0xFF;
      int literals = token >>> 4;
      for (int more = literals == LONG_LENGTH ? 255 : 0; more == 255; literals += more) {
        more = in[read++] & 0xFF;
      }
      if (literals < 0) {
        return -1;
      }
      copy(in, read, out, written, literals);
      read += literals;
      written += literals;
      if (read >= length) {
        return read == length ? written : -1;
      }
      int distance = (in[read] & 0xFF) | (in[read + 1] & 0xFF) << 8;
      read += 2;
      int match = token & LONG_LENGTH;
      for (int more = match == LONG_LENGTH ? 255 : 0; more == 255; match += more) {
        more = in[read++] & 0xFF;
      }
      if (distance == 0 || match < 0 || match > out.length - written) {
        return -1;
      }
      repeat(out, written, distance, match + MIN_MATCH);
      written += match + MIN_MATCH;
    }
  }

  /** A match that overlaps its source repeats it, so each copy can be twice as long as the last. */
  private static void repeat(byte[] out, int to, int distance, int count) {
    if (count <= distance) {
      copy(out, to - distance, out, to, count);
      return;
    }
    for (int done = 0; done < count; done += distance + done) {
      copy(out, to - distance, out, to + done, Math.min(count - done, distance + done));
    }
  }
}
