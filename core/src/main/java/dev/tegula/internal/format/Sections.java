package dev.tegula.internal.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.bytes.Bytes;
import java.nio.ByteBuffer;

/**
 * Numbered sections of a file, each of which ends in its checksum. Thread-safe.
 *
 * <p>A mapped section is checked when it is first read. Readers share the record of that without a
 * lock, since a lost update only means that a section is checked again.
 */
public final class Sections {
  private final Content content;
  private final Origin origin;
  private final int[] checked;

  public Sections(Content content, Origin origin, int count) {
    this.content = content;
    this.origin = origin;
    this.checked = new int[content.mapping() == null ? 0 : count / Integer.SIZE + 1];
  }

  /** Returns a section and its checksum, which stay valid until the content is closed. */
  public ByteBuffer load(int number, long position, int length) {
    ByteBuffer mapping = content.mapping();
    if (mapping == null) {
      return copy(position, Bytes.wrap(new byte[length]));
    }
    if ((checked[number >>> 5] & (1 << number)) == 0) {
      Checksum.verify(mapping, (int) position, length - Integer.BYTES, origin, position);
      checked[number >>> 5] |= 1 << number;
    }
    return mapping.slice((int) position, length).order(LITTLE_ENDIAN);
  }

  /** Returns a checked copy of a section of so many bytes before its checksum. */
  public static ByteBuffer read(Content content, Origin origin, long position, int length) {
    return new Sections(content, origin, 0)
        .copy(position, Bytes.wrap(new byte[length + Integer.BYTES]));
  }

  /** Fills a buffer that wraps a whole array with a section of its size, and returns it. */
  @SuppressWarnings("ByteBufferBackingArray")
  public ByteBuffer copy(long position, ByteBuffer into) {
    content.read(position, into.array());
    Checksum.verify(into, 0, into.capacity() - Integer.BYTES, origin, position);
    return into;
  }
}
