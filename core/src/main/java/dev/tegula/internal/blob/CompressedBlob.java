package dev.tegula.internal.blob;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A compressed value. Each stands alone, so that a get decodes no other, and garbage collection
 * copies it as it is. Its plain size and checksum are in its handle.
 *
 * <pre>
 * packed: the value, compressed | codec u8
 * </pre>
 */
final class CompressedBlob {
  /** A larger value is stored uncompressed, so that it is never in memory twice. */
  private static final int MAX_VALUE = 8 << 20;

  private CompressedBlob() {}

  /** Returns a value compressed, unless that would save less than an eighth. */
  static byte @Nullable [] pack(byte[] value, Compression codec) {
    if (codec == Compression.NONE || value.length > MAX_VALUE) {
      return null;
    }
    Encoder packed = new Encoder();
    codec.compress(value, value.length, packed);
    packed.putByte(codec.code());
    return packed.size() < value.length - value.length / 8 ? packed.toByteArray() : null;
  }

  /**
   * Returns the plain value.
   *
   * @throws IllegalArgumentException if the bytes are damaged
   */
  static byte[] unpack(byte[] packed, int size) {
    Compression codec = Compression.of(packed[packed.length - 1]).orElse(Compression.NONE);
    checkArgument(codec != Compression.NONE && size <= MAX_VALUE);
    byte[] value = new byte[size];
    codec.decompress(packed, packed.length - 1, value, size);
    return value;
  }
}
