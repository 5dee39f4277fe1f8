package dev.tegula.internal.util;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Reads what an {@link Encoder} wrote. Malformed input throws an {@link IllegalArgumentException},
 * which the caller turns into a corruption error with the file and offset.
 */
public final class Decoder {
  private byte[] bytes;
  private int end;
  private int position;

  public Decoder(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.position = from;
    this.end = to;
  }

  /** Restarts on the first {@code length} bytes of another array. */
  public void reset(byte[] other, int length) {
    if (bytes != other) {
      bytes = other; // A needless store would still cost the garbage collector's write barrier.
    }
    position = 0;
    end = length;
  }

  public byte[] array() {
    return bytes;
  }

  public int remaining() {
    return end - position;
  }

  /** Skips some bytes, and returns the index of the first. */
  public int skip(int length) {
    checkArgument(length <= remaining(), "a field runs past the end of its record");
    position += length;
    return position - length;
  }

  public int getByte() {
    return bytes[skip(1)] & 0xFF;
  }

  public long getLong() {
    return Bytes.getLong(bytes, skip(Long.BYTES));
  }

  public long getVarint() {
    long value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
      int next = getByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new IllegalArgumentException("a number is too long");
  }

  public int getVarint(int max) {
    long value = getVarint();
    checkArgument(value <= max, "a number is out of range");
    return (int) value;
  }

  public byte[] getSized() {
    int length = getVarint(remaining());
    int from = skip(length);
    return Arrays.copyOfRange(bytes, from, from + length);
  }

  public String getText() {
    return new String(getSized(), UTF_8);
  }
}
