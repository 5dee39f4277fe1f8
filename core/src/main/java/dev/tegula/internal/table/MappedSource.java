package dev.tegula.internal.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.CorruptionException;
import dev.tegula.internal.format.Origin;
import dev.tegula.spi.Mapping;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A table in one mapping, each block of which is checked when it is first read.
 *
 * <p>Readers share the record of checked blocks without a lock. A lost update only means that a
 * block is checked again.
 *
 * <p>If something cuts the file short, a read of the lost pages yields garbage, and the JVM throws
 * an {@code InternalError} some time later. The end of the file is always among those pages, so
 * readers look at it before they trust what they have read.
 */
final class MappedSource implements Source {
  private final Mapping mapping;
  private final ByteBuffer bytes;
  private final Origin origin;
  private final int[] checked;
  private final int canaryAt;
  private final long canary;

  MappedSource(Mapping mapping, int blocks, Origin origin) {
    this.mapping = mapping;
    this.bytes = mapping.bytes().duplicate().order(LITTLE_ENDIAN);
    this.origin = origin;
    this.checked = new int[Math.min(Math.max(blocks, 0), bytes.limit()) / Integer.SIZE + 1];
    this.canaryAt = bytes.limit() - Long.BYTES;
    this.canary = bytes.getLong(canaryAt);
  }

  @Override
  public ByteBuffer metadata(long offset, int length) {
    Source.verify(bytes, (int) offset, length, origin, offset);
    return bytes.slice((int) offset, length);
  }

  @Override
  public void load(int number, long start, long end, Block into) {
    requireIntact();
    if ((checked[number >>> 5] & (1 << number)) == 0) {
      Source.verifyBlock(bytes, (int) start, (int) end, into, origin, start);
      checked[number >>> 5] |= 1 << number;
    }
    into.reset(bytes, (int) start, (int) end);
  }

  @Override
  public void requireIntact() {
    try {
      VarHandle.acquireFence();
      if (bytes.getLong(canaryAt) == canary) {
        return;
      }
      summonFault();
    } catch (InternalError fault) {
      throw cutShort();
    }
    throw cutShort();
  }

  /** Enters the JVM's runtime, where a pending fault is thrown, lest it strike the caller later. */
  private void summonFault() {
    Arrays.fill(new byte[1 + (canaryAt & 1)][1], null);
  }

  private CorruptionException cutShort() {
    return origin.damaged(canaryAt, "the file was cut short, or became unreadable, while in use");
  }

  @Override
  public void close() {
    mapping.close();
  }
}
