package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A codec whose values all have one size, and so need no terminator in a tuple. */
record FixedCodec<T>(
    String noun, int size, BiConsumer<T, ByteBuffer> writer, Function<ByteBuffer, T> reader)
    implements Codec<T> {
  @Override
  public byte[] encode(T value) {
    byte[] bytes = new byte[size];
    writer.accept(value, ByteBuffer.wrap(bytes));
    return bytes;
  }

  @Override
  public T decode(byte[] bytes) {
    checkArgument(
        bytes.length == size,
        "The %s stored bytes are not %s. Read them with another codec.",
        bytes.length,
        noun);
    try {
      return reader.apply(ByteBuffer.wrap(bytes));
    } catch (DateTimeException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "The stored bytes are not " + noun + ". Read them with another codec.", e);
    }
  }
}
