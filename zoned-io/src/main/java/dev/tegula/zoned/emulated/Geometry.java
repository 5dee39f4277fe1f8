package dev.tegula.zoned.emulated;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.zoned.volume.Integrity;
import java.nio.ByteBuffer;

/**
 * The shape of an emulated device, which is fixed when it is made.
 *
 * <pre>
 * magic u64 | version u32 | zone bytes u64 | zones u32 | block u32 | active u32 | checksum u32
 * </pre>
 */
public record Geometry(long zoneBytes, int zones, int blockSize, int maxActive) {
  static final String NAME = "tegula.zones";
  static final String NEW_NAME = "tegula.zones.new";
  private static final long MAGIC = 0x6E5A616C75676554L; // "TegulaZn"
  private static final int VERSION = 1;
  private static final int SIZE = 36;

  public Geometry {
    checkArgument(Integer.bitCount(blockSize) == 1, "A block cannot have %s bytes.", blockSize);
    checkArgument(
        zoneBytes > 0 && zoneBytes % blockSize == 0,
        "The option zone.size must be a multiple of %s, which %s is not.",
        blockSize,
        zoneBytes);
  }

  static Geometry read(Storage files) {
    byte[] bytes = new byte[SIZE];
    try (ReadableFile file = files.open(NAME)) {
      file.read(0, bytes, 0, SIZE);
    }
    ByteBuffer in = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    String origin = NAME + " in " + files.location();
    if (in.getLong() != MAGIC || in.getInt(SIZE - Integer.BYTES) != checksum(bytes)) {
      throw Integrity.damaged(origin, 0, "it fails its checksum");
    }
    int version = in.getInt();
    if (version != VERSION) {
      throw Integrity.unknown(origin, "zones format version " + version);
    }
    return new Geometry(in.getLong(), in.getInt(), in.getInt(), in.getInt());
  }

  void write(Storage files) {
    byte[] bytes = new byte[SIZE];
    ByteBuffer out = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    out.putLong(MAGIC).putInt(VERSION);
    out.putLong(zoneBytes).putInt(zones).putInt(blockSize).putInt(maxActive);
    out.putInt(checksum(bytes));
    try (WritableFile file = files.create(NEW_NAME, new Placement.Manifest())) {
      file.append(bytes, 0, SIZE);
      file.flush();
      file.sync();
    }
    files.rename(NEW_NAME, NAME);
  }

  private static int checksum(byte[] bytes) {
    return Integrity.checksum(bytes, 0, SIZE - Integer.BYTES);
  }
}
