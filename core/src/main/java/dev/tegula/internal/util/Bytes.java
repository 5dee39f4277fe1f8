package dev.tegula.internal.util;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Operations on keys in arrays and buffers. Buffers are little-endian throughout the engine. */
public final class Bytes {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);

  private static final int MAX_BY_WORDS = 128;

  private Bytes() {}

  public static long getLong(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  public static int getInt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  public static void setLong(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value);
  }

  public static void setInt(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }

  /** Returns the array of a buffer that wraps it from its start. */
  public static byte[] arrayOf(ByteBuffer wrapped) {
    checkArgument(wrapped.arrayOffset() == 0);
    return wrapped.array();
  }

  public static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
  }

  /**
   * Returns the <em>head</em> of a key: its first eight bytes, zero-padded, as a big-endian number.
   * If two heads differ, their unsigned order is that of the keys.
   */
  public static long head(byte[] bytes, int from, int to) {
    int length = to - from;
    if (length >= Long.BYTES) {
      return Long.reverseBytes(getLong(bytes, from));
    }
    if (length <= 0) {
      return 0;
    }
    if (from <= bytes.length - Long.BYTES) {
      return Long.reverseBytes(getLong(bytes, from)) & ~(-1L >>> (8 * length));
    }
    if (to >= Long.BYTES) {
      return Long.reverseBytes(getLong(bytes, to - Long.BYTES)) << (64 - 8 * length);
    }
    long head = 0;
    for (int i = from; i < to; i++) {
      head = head << 8 | (bytes[i] & 0xFF);
    }
    return head << (64 - 8 * length);
  }

  /**
   * Copies from a buffer to an array. For a few words, that is faster than the buffer's own way.
   */
  public static void copy(ByteBuffer source, int from, byte[] target, int to, int length) {
    if (length < Long.BYTES || length > MAX_BY_WORDS) {
      source.get(from, target, to, length);
      return;
    }
    int last = length - Long.BYTES;
    for (int i = 0; i < last; i += Long.BYTES) {
      setLong(target, to + i, source.getLong(from + i));
    }
    setLong(target, to + last, source.getLong(from + last));
  }

  /** Compares prefixes of two arrays, unsigned. */
  public static int compare(byte[] a, int aLength, byte[] b, int bLength) {
    int shared = Math.min(aLength, bLength);
    int i = 0;
    for (; i + Long.BYTES < shared; i += Long.BYTES) {
      long x = getLong(a, i);
      long y = getLong(b, i);
      if (x != y) {
        return Long.compareUnsigned(Long.reverseBytes(x), Long.reverseBytes(y));
      }
    }
    long x = head(a, i, shared);
    long y = head(b, i, shared);
    return x != y ? Long.compareUnsigned(x, y) : aLength - bLength;
  }

  /** Compares a range of a buffer with a range of an array, unsigned. */
  public static int compare(ByteBuffer a, int at, int aLength, byte[] b, int from, int to) {
    int shared = Math.min(aLength, to - from);
    int i = 0;
    for (; i + Long.BYTES <= shared; i += Long.BYTES) {
      long x = a.getLong(at + i);
      long y = getLong(b, from + i);
      if (x != y) {
        return Long.compareUnsigned(Long.reverseBytes(x), Long.reverseBytes(y));
      }
    }
    for (; i < shared; i++) {
      int order = (a.get(at + i) & 0xFF) - (b[from + i] & 0xFF);
      if (order != 0) {
        return order;
      }
    }
    return aLength - (to - from);
  }

  public static int sharedPrefix(byte[] a, int aFrom, int aTo, byte[] b, int bFrom, int bTo) {
    int mismatch = Arrays.mismatch(a, aFrom, aTo, b, bFrom, bTo);
    return mismatch < 0 ? aTo - aFrom : mismatch;
  }

  /** Returns the first key after the given one. */
  public static byte[] successor(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }
}
