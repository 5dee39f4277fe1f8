package dev.tegula.internal.table.sorted;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import java.nio.ByteBuffer;

/**
 * A compressed {@link Block}. It ends as a plain one does, so the codec tells them apart.
 *
 * <pre>
 * packed: the block before its codec, compressed | its length u32 | codec u8 | checksum u32
 * </pre>
 */
final class CompressedBlock {
  /** A block with a larger value is stored as it is, so that none is ever held twice. */
  static final int MAX_VALUE = 4 << 20;

  /** The size of a block's last fields: the codec and the checksum. */
  static final int END = 5;

  private static final int MAX_SIZE = 2 * MAX_VALUE;

  private CompressedBlock() {}

  /** Writes a block and its codec byte, compressed if that saves an eighth. */
  static void write(Encoder block, Compression codec, FileOutput out) {
    ByteBuffer packed = codec.compress(block.array(), block.size());
    if (packed.limit() > Block.TRAILER - END - Integer.BYTES
        && packed.limit() + Integer.BYTES < block.size() - block.size() / 8) {
      out.put(packed, 0, packed.limit());
      out.buffer().putInt(block.size());
      out.buffer().putByte(codec.code());
    } else {
      out.put(ByteBuffer.wrap(block.array()), 0, block.size());
      out.buffer().putByte(Block.UNCOMPRESSED);
    }
  }

  static boolean isCompressed(ByteBuffer bytes, int end) {
    return bytes.get(end - END) != Block.UNCOMPRESSED;
  }

  /** Decompresses a verified block. The result has zeroes for its codec and checksum. */
  static ByteBuffer decompress(ByteBuffer bytes, int start, int end, FileLocation origin) {
    int code = bytes.get(end - END) & 0xFF;
    Compression codec =
        Compression.of(code).orElseThrow(() -> origin.unknown("compression codec " + code));
    int sizeAt = end - END - Integer.BYTES;
    int size = bytes.getInt(sizeAt);
    checkArgument(Block.TRAILER < size && size <= MAX_SIZE, "a block has an impossible size");
    byte[] packed = new byte[sizeAt - start];
    bytes.get(start, packed);
    byte[] plain = new byte[size + END];
    codec.decompress(packed, packed.length, plain, size);
    return Bytes.wrap(plain);
  }
}
