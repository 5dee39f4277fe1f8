package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Function;

/** Serializes keys or values for a {@link TypedStore}. Keys sort by their unsigned bytes. */
public interface Codec<T> {
  /** Returns the bytes of a value. Equal keys must give equal bytes. */
  byte[] encode(T value);

  /** Returns the value that these bytes encode. It is the inverse of {@link #encode}. */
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
              bytes.length == Utf8.encodedLength(text),
              "The string has half a surrogate pair, which UTF-8 cannot encode. Fix it, or use another codec.");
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
    return new FixedCodec<>(
        "a long",
        Long.BYTES,
        (number, out) -> out.putLong(number ^ Long.MIN_VALUE),
        in -> in.getLong() ^ Long.MIN_VALUE);
  }

  /** Returns a four-byte codec that sorts numerically, negative numbers first. */
  static Codec<Integer> ints() {
    return new FixedCodec<>(
        "an int",
        Integer.BYTES,
        (number, out) -> out.putInt(number ^ Integer.MIN_VALUE),
        in -> in.getInt() ^ Integer.MIN_VALUE);
  }

  /**
   * Returns an eight-byte codec that sorts as {@link Double#compare} does: -0.0 before 0.0, and NaN
   * last.
   */
  static Codec<Double> doubles() {
    return new FixedCodec<>(
        "a double",
        Double.BYTES,
        (number, out) -> {
          long bits = Double.doubleToLongBits(number);
          out.putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
        },
        in -> {
          long bits = in.getLong();
          return Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits);
        });
  }

  /** Returns a twelve-byte codec that sorts by time, to the nanosecond. */
  static Codec<Instant> instants() {
    return new FixedCodec<>(
        "an instant",
        Long.BYTES + Integer.BYTES,
        (time, out) -> out.putLong(time.getEpochSecond() ^ Long.MIN_VALUE).putInt(time.getNano()),
        in -> Instant.ofEpochSecond(in.getLong() ^ Long.MIN_VALUE, in.getInt()));
  }

  /**
   * Returns a sixteen-byte codec that sorts as {@link UUID#compareTo} does. That is not the order
   * of their text, but it is the order of time for version 7.
   */
  static Codec<UUID> uuids() {
    return new FixedCodec<>(
        "a UUID",
        2 * Long.BYTES,
        (id, out) ->
            out.putLong(id.getMostSignificantBits() ^ Long.MIN_VALUE)
                .putLong(id.getLeastSignificantBits() ^ Long.MIN_VALUE),
        in -> new UUID(in.getLong() ^ Long.MIN_VALUE, in.getLong() ^ Long.MIN_VALUE));
  }

  /** Returns a codec that sorts in the opposite order to another. */
  static <T> Codec<T> descending(Codec<T> codec) {
    return new DescendingCodec<>(Arguments.present(codec, "codec"));
  }

  /**
   * Returns a codec of lists with one element for each of these codecs. They sort by their first
   * part, then their second, and so on.
   */
  static TupleCodec tuple(Codec<?>... parts) {
    return new TupleCodec(parts);
  }
}
