package dev.tegula.internal.table;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.format.Origin;
import dev.tegula.spi.Mapping;
import java.nio.ByteBuffer;

/**
 * A table in one mapping, each block of which is checked when it is first read.
 *
 * <p>Readers share the record of checked blocks without a lock. A lost update only means that a
 * block is checked again.
 */
final class MappedSource implements Source {
  private final Mapping mapping;
  private final ByteBuffer bytes;
  private final Origin origin;
  private final int[] checked;

  MappedSource(Mapping mapping, int blocks, Origin origin) {
    this.mapping = mapping;
    this.bytes = mapping.bytes().duplicate().order(LITTLE_ENDIAN);
    this.origin = origin;
    this.checked = new int[Math.min(Math.max(blocks, 0), bytes.limit()) / Integer.SIZE + 1];
  }

  @Override
  public ByteBuffer metadata(long offset, int length) {
    Source.verify(bytes, (int) offset, length, origin, offset);
    return bytes.slice((int) offset, length);
  }

  @Override
  public void load(int number, long start, long end, Block into) {
    if ((checked[number >>> 5] & (1 << number)) == 0) {
      Source.verifyBlock(bytes, (int) start, (int) end, into, origin, start);
      checked[number >>> 5] |= 1 << number;
    }
    into.reset(bytes, (int) start, (int) end);
  }

  @Override
  public void close() {
    mapping.close();
  }
}
