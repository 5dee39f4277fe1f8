package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.primitives.Longs;
import java.util.function.Function;

/** Serializes keys or values for a {@link TypedStore}. Keys sort by their unsigned bytes. */
public interface Codec<T> {
  /** Returns the bytes of a value. Equal keys must give equal bytes. */
  byte[] encode(T value);

  /** Returns the value that {@link #encode} made these bytes of. */
  T decode(byte[] bytes);

  /** Returns a codec that calls the given functions. */
  static <T> Codec<T> of(Function<T, byte[]> encoder, Function<byte[], T> decoder) {
    Arguments.present(encoder, "encoder");
    Arguments.present(decoder, "decoder");
    return new Codec<>() {
      @Override
      public byte[] encode(T value) {
        return encoder.apply(value);
      }

      @Override
      public T decode(byte[] bytes) {
        return decoder.apply(bytes);
      }
    };
  }

  /** Returns the identity codec. */
  static Codec<byte[]> bytes() {
    return of(bytes -> bytes, bytes -> bytes);
  }

  /** Returns a UTF-8 codec, which sorts by code point and rejects malformed input. */
  static Codec<String> strings() {
    return of(
        text -> {
          byte[] bytes = text.getBytes(UTF_8);
          checkArgument(
              bytes.length == Utf8.encodedLength(text), "The string has half a surrogate pair.");
          return bytes;
        },
        bytes -> {
          checkArgument(
              Utf8.isWellFormed(bytes),
              "The stored bytes are not UTF-8. Read them with another codec.");
          return new String(bytes, UTF_8);
        });
  }

  /** Returns an eight-byte codec that sorts numerically, negative numbers first. */
  static Codec<Long> longs() {
    return of(
        number -> Longs.toByteArray(number ^ Long.MIN_VALUE),
        bytes -> {
          checkArgument(
              bytes.length == Long.BYTES,
              "The %s stored bytes are not a long. Read them with another codec.",
              bytes.length);
          return Longs.fromByteArray(bytes) ^ Long.MIN_VALUE;
        });
  }
}
