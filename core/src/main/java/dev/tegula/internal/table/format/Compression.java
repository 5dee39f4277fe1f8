package dev.tegula.internal.table.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.tegula.StoreException;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.util.ObjectPool;
import java.util.Optional;

/**
 * The codecs, from weakest to strongest. Each block records its own, and Zstandard's library is not
 * loaded until it is needed.
 */
public enum Compression {
  NONE(0),
  LZ4(1),
  ZSTD(2);

  private static final ImmutableList<Compression> BY_CODE = ImmutableList.copyOf(values());
  private static final ObjectPool<Lz4> LZ4_COMPRESSORS = new ObjectPool<>(Lz4::new);

  private final int code;

  Compression(int code) {
    this.code = code;
  }

  public static Optional<Compression> of(int code) {
    return 0 <= code && code < BY_CODE.size() ? Optional.of(BY_CODE.get(code)) : Optional.empty();
  }

  public int code() {
    return code;
  }

  /** Throws if the library cannot be loaded, so that open fails rather than a flush. */
  public void requireUsable() {
    if (this != NONE) {
      compress(new byte[1], 1, new Encoder());
    }
  }

  /** Appends the first {@code length} bytes of an array, compressed. */
  public void compress(byte[] bytes, int length, Encoder out) {
    if (this == LZ4) {
      out.reserve(Lz4.maxCompressedLength(length));
      Lz4 compressor = LZ4_COMPRESSORS.take();
      out.resize(compressor.compress(bytes, length, out.array(), out.size()));
      LZ4_COMPRESSORS.giveBack(compressor);
      return;
    }
    try {
      Zstandard.compress(bytes, length, out);
    } catch (LinkageError e) {
      throw unusable(e);
    }
  }

  /**
   * Decompresses the first {@code length} bytes of an array to exactly {@code size} bytes. It may
   * overwrite the rest of {@code into}.
   *
   * @throws IllegalArgumentException if the input is malformed or has another size
   */
  public void decompress(byte[] bytes, int length, byte[] into, int size) {
    long decoded;
    try {
      decoded =
          this == LZ4
              ? Lz4.decompress(bytes, length, into)
              : Zstandard.decompress(bytes, length, into, size);
    } catch (LinkageError e) {
      throw unusable(e);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("a block cannot be decompressed", e);
    }
    checkArgument(decoded == size, "a block decompresses to the wrong size");
  }

  private static StoreException unusable(LinkageError cause) {
    return new StoreException(
        "The compression zstd needs com.github.luben:zstd-jni on the class path, or among the root modules: "
            + cause,
        cause);
  }
}
