package dev.tegula.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growable byte buffer that is appended to. Numbers are little-endian. */
public final class Encoder {
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 16;

  private byte[] bytes = new byte[64];
  private int size;

  /** Returns the array, which the next write may replace. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** Makes sure that this many more bytes can be written without allocating. */
  public void reserve(int length) {
    if (length > bytes.length - size) {
      long capacity = Math.max(Math.addExact(size, length), bytes.length + (long) bytes.length / 2);
      bytes = Arrays.copyOf(bytes, (int) Math.min(capacity, MAX_CAPACITY));
    }
  }

  /** Cuts the end off, or takes in bytes that have been written straight to the array. */
  public void resize(int newSize) {
    size = newSize;
  }

  private int advance(int length) {
    reserve(length);
    size += length;
    return size - length;
  }

  public void putByte(int value) {
    int at = advance(1);
    bytes[at] = (byte) value;
  }

  public void putShort(int value) {
    putByte(value);
    putByte(value >>> 8);
  }

  public void putZeroes(int length) {
    int at = advance(length);
    Arrays.fill(bytes, at, size, (byte) 0);
  }

  public void putInt(int value) {
    int at = advance(Integer.BYTES);
    Bytes.setInt(bytes, at, value);
  }

  public void putLong(long value) {
    int at = advance(Long.BYTES);
    Bytes.setLong(bytes, at, value);
  }

  public void putVarint(long value) {
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      putByte((int) rest | 0x80);
    }
    putByte((int) rest);
  }

  public void put(byte[] source, int offset, int length) {
    int at = advance(length);
    System.arraycopy(source, offset, bytes, at, length);
  }

  public void put(ByteBuffer source, int offset, int length) {
    int at = advance(length);
    source.get(offset, bytes, at, length);
  }

  public void put(Encoder source) {
    put(source.bytes, 0, source.size);
  }

  /** Writes the length, then the bytes. */
  public void putSized(byte[] source) {
    putVarint(source.length);
    put(source, 0, source.length);
  }

  public void putText(String text) {
    putSized(text.getBytes(UTF_8));
  }
}
