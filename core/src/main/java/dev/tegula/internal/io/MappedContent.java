package dev.tegula.internal.io;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.common.primitives.Longs;
import dev.tegula.CorruptionException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A file in one mapping.
 *
 * <p>If something truncates the file, a read of the lost pages yields garbage, and the JVM throws
 * an {@code InternalError} some time later. The end of the file is always among those pages, so
 * readers check its last eight bytes, the canary, before they trust what they have read.
 */
record MappedContent(
    ReadableFile file,
    FileLocation origin,
    Mapping region,
    ByteBuffer mapping,
    int canaryAt,
    long canary)
    implements FileContent {
  /** Never read, so all threads can share it. Its size bounds what {@link #loadEnd} reads. */
  private static final byte[] DISCARDED = new byte[16 << 10];

  static MappedContent of(ReadableFile file, Mapping region, FileLocation origin) {
    ByteBuffer bytes = region.bytes().duplicate().order(LITTLE_ENDIAN);
    int canaryAt = bytes.limit() - Long.BYTES;
    return new MappedContent(file, origin, region, bytes, canaryAt, bytes.getLong(canaryAt));
  }

  @Override
  public void read(long position, byte[] into) {
    try {
      mapping.get((int) position, into);
      requireIntact();
    } catch (InternalError fault) {
      throw cutShort();
    }
  }

  @Override
  public void loadEnd(long from) {
    long start =
        Longs.constrainToRange(from, Math.max(0, mapping.limit() - DISCARDED.length), canaryAt);
    file.read(start, DISCARDED, 0, (int) (mapping.limit() - start));
  }

  @Override
  public ByteBuffer resident(long position, int length) {
    Checksum.verify(mapping, (int) position, length, origin, position);
    return mapping.slice((int) position, length).order(LITTLE_ENDIAN);
  }

  @Override
  public void requireIntact() {
    try {
      VarHandle.acquireFence();
      if (mapping.getLong(canaryAt) == canary) {
        return;
      }
      throwPendingFault();
    } catch (InternalError fault) {
      throw cutShort();
    }
    throw cutShort();
  }

  /** Calls into the JVM's runtime, so that a pending fault is thrown here and not later. */
  private void throwPendingFault() {
    Arrays.fill(new byte[1 + (canaryAt & 1)][1], null);
  }

  private CorruptionException cutShort() {
    return origin.damaged(canaryAt, "the file was cut short, or became unreadable, while in use");
  }

  @Override
  public void close() {
    region.close();
    file.close();
  }
}
