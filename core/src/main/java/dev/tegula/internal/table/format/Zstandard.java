package dev.tegula.internal.table.format;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.util.ObjectPool;

/**
 * Zstandard frames, through contexts that are reused since each takes long to make. Thread-safe.
 */
final class Zstandard {
  private static final int LEVEL = 3;

  private static final ObjectPool<ZstdCompressCtx> COMPRESSORS =
      new ObjectPool<>(() -> new ZstdCompressCtx().setLevel(LEVEL));
  private static final ObjectPool<ZstdDecompressCtx> DECOMPRESSORS =
      new ObjectPool<>(ZstdDecompressCtx::new);

  private Zstandard() {}

  static void compress(byte[] bytes, int length, Encoder out) {
    int most = (int) Zstd.compressBound(length);
    out.reserve(most);
    ZstdCompressCtx context = COMPRESSORS.take();
    try {
      out.resize(
          out.size() + context.compressByteArray(out.array(), out.size(), most, bytes, 0, length));
    } finally {
      COMPRESSORS.exchange(context).ifPresent(ZstdCompressCtx::close);
    }
  }

  static int decompress(byte[] bytes, int length, byte[] into, int size) {
    ZstdDecompressCtx context = DECOMPRESSORS.take();
    try {
      return context.decompressByteArray(into, 0, size, bytes, 0, length);
    } finally {
      DECOMPRESSORS.exchange(context).ifPresent(ZstdDecompressCtx::close);
    }
  }
}
