package dev.tegula;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Inverts the bits of another codec's values, once they are delimited so that a shorter one sorts
 * last.
 */
record DescendingCodec<T>(Codec<T> ascending) implements Codec<T> {
  @Override
  public byte[] encode(T value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Delimited.write(ascending, value, out);
    return invert(out.toByteArray());
  }

  @Override
  public T decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(invert(bytes.clone()));
    T value = Delimited.read(ascending, in);
    Delimited.requireEnd(in);
    return value;
  }

  private static byte[] invert(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return bytes;
  }
}
