package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.internal.util.ReusableBuffer;
import java.nio.ByteBuffer;

/**
 * A compressed {@link Block}. It ends as a plain one does, so the codec tells them apart.
 *
 * <pre>
 * packed: the block before its codec, compressed | its length u32 | codec u8 | checksum u32
 * </pre>
 */
final class CompressedBlock {
  /**
   * A block with a larger value is stored uncompressed, so that the value is never in memory twice.
   */
  static final int MAX_VALUE = 4 << 20;

  /** The size of a block's last fields: the codec and the checksum. */
  static final int END = 5;

  private static final int MAX_SIZE = 2 * MAX_VALUE;

  private CompressedBlock() {}

  /** Writes a block and its codec byte, compressed if that saves an eighth. */
  static void write(Encoder block, Compression codec, Encoder out) {
    int start = out.size();
    codec.compress(block.array(), block.size(), out);
    int packed = out.size() - start;
    if (packed > Block.TRAILER - END - Integer.BYTES
        && packed + Integer.BYTES < block.size() - block.size() / 8) {
      out.putInt(block.size());
      out.putByte(codec.code());
    } else {
      out.resize(start);
      out.put(block);
      out.putByte(Block.UNCOMPRESSED);
    }
  }

  static boolean isCompressed(ByteBuffer bytes, int end) {
    return bytes.get(end - END) != Block.UNCOMPRESSED;
  }

  /** Decompresses a verified block on the heap. The result's codec and checksum mean nothing. */
  static ByteBuffer decompress(ByteBuffer packed, ReusableBuffer into, FileLocation origin) {
    int code = packed.get(packed.limit() - END) & 0xFF;
    Compression codec =
        Compression.of(code).orElseThrow(() -> origin.unknown("compression codec " + code));
    int sizeAt = packed.limit() - END - Integer.BYTES;
    int size = packed.getInt(sizeAt);
    checkArgument(Block.TRAILER < size && size <= MAX_SIZE, "a block has an impossible size");
    ByteBuffer plain = into.take(size + END);
    codec.decompress(Bytes.arrayOf(packed), sizeAt, Bytes.arrayOf(plain), size);
    return plain;
  }
}
