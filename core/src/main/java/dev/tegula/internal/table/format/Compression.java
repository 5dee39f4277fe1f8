package dev.tegula.internal.table.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.github.luben.zstd.Zstd;
import dev.tegula.StoreException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * The codecs, from weakest to strongest. Each block records its own, and no library is loaded until
 * it is needed.
 */
public enum Compression {
  NONE(0, "nothing"),
  LZ4(1, "at.yawk.lz4:lz4-java"),
  ZSTD(2, "com.github.luben:zstd-jni");

  private final int code;

  private final String artifact;

  Compression(int code, String artifact) {
    this.code = code;

    this.artifact = artifact;
  }

  public static Optional<Compression> of(int code) {
    return Arrays.stream(values()).filter(codec -> codec.code == code).findFirst();
  }

  public int code() {
    return code;
  }

  /** Throws if the library cannot be loaded, so that open fails rather than a flush. */
  public void requireUsable() {
    if (this != NONE) {
      compress(new byte[1], 1);
    }
  }

  /** Compresses the first {@code length} bytes of an array. */
  public ByteBuffer compress(byte[] bytes, int length) {
    try {
      return this == LZ4 ? Lz4.compress(bytes, length) : Zstandard.compress(bytes, length);
    } catch (LinkageError e) {
      throw unusable(e);
    }
  }

  /**
   * Decompresses the first {@code length} bytes of an array to exactly {@code size} bytes.
   *
   * @throws IllegalArgumentException if the input is malformed or has another size
   */
  public void decompress(byte[] bytes, int length, byte[] into, int size) {
    long decoded;
    try {
      decoded =
          this == LZ4
              ? Lz4.decompress(bytes, length, into, size)
              : Zstandard.decompress(bytes, length, into, size);
    } catch (LinkageError e) {
      throw unusable(e);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("a block cannot be decompressed", e);
    }
    checkArgument(decoded == size, "a block decompresses to the wrong size");
  }

  private StoreException unusable(LinkageError cause) {
    return new StoreException(
        "The compression %s needs %s on the class path, or among the root modules: %s"
            .formatted(name().toLowerCase(Locale.ROOT), artifact, cause),
        cause);
  }

  /** The pure Java implementation, which uses neither native code nor {@code Unsafe}. */
  private static final class Lz4 {
    static ByteBuffer compress(byte[] bytes, int length) {
      LZ4Compressor compressor = LZ4Factory.safeInstance().fastCompressor();
      byte[] packed = new byte[compressor.maxCompressedLength(length)];
      return ByteBuffer.wrap(packed, 0, compressor.compress(bytes, 0, length, packed, 0));
    }

    static long decompress(byte[] bytes, int length, byte[] into, int size) {
      return LZ4Factory.safeInstance()
          .safeDecompressor()
          .decompress(bytes, 0, length, into, 0, size);
    }
  }

  private static final class Zstandard {
    private static final int LEVEL = 3;

    static ByteBuffer compress(byte[] bytes, int length) {
      byte[] packed = new byte[(int) Zstd.compressBound(length)];
      return ByteBuffer.wrap(
          packed,
          0,
          (int) Zstd.compressByteArray(packed, 0, packed.length, bytes, 0, length, LEVEL));
    }

    static long decompress(byte[] bytes, int length, byte[] into, int size) {
      return Zstd.decompressByteArray(into, 0, size, bytes, 0, length);
    }
  }
}
