package dev.tegula.zoned.volume;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.zoned.device.ZoneDevice;
import java.nio.ByteBuffer;

/** Reads the written part of a zone through a 1 MiB buffer, for recovery. Not thread-safe. */
final class ZoneScanner {
  private static final int SIZE = 1 << 20;

  final int zone;
  final long limit;
  final int blockSize;
  private final ZoneDevice device;
  private byte[] bytes = {};
  private long start;

  ZoneScanner(ZoneDevice device, int zone, long limit) {
    this.device = device;
    this.zone = zone;
    this.limit = limit;
    this.blockSize = device.blockSize();
  }

  /** Returns a range of the zone, which must start on a block boundary and end by {@code limit}. */
  ByteBuffer at(long offset, int length) {
    if (offset < start || offset + length > start + bytes.length) {
      long wanted = Math.max(SIZE, Blocks.ceiling(length, blockSize));
      bytes = new byte[(int) Math.min(wanted, limit - offset)];
      start = offset;
      device.read(zone, offset, bytes, 0, bytes.length);
    }
    return ByteBuffer.wrap(bytes, (int) (offset - start), length).slice().order(LITTLE_ENDIAN);
  }
}
