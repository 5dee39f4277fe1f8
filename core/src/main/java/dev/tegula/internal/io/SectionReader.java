package dev.tegula.internal.io;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.tegula.internal.util.Bytes;
import java.nio.ByteBuffer;

/** Reads numbered sections of a file, each of which ends in its checksum. Thread-safe. */
public final class SectionReader {
  private final FileContent content;
  private final VerifiedBlocks checked;
  private final PageFaultDetector pageFaults;

  public SectionReader(FileContent content, int count, PageFaultDetector pageFaults) {
    this.pageFaults = pageFaults;
    this.content = content;
    this.checked = new VerifiedBlocks(content.mapping() == null ? 0 : count);
  }

  /** While the page cache is cold, loads the end of the file, which a search is about to touch. */
  public void loadEndIfCold(long from) {
    if (pageFaults.isCold()) {
      content.loadEnd(from);
    }
  }

  /** Returns a section and its checksum, which stay valid until the content is closed. */
  public ByteBuffer load(int number, long position, int length) {
    long began = pageFaults.begin();
    ByteBuffer section = fetch(number, position, length);
    pageFaults.end(began, length);
    return section;
  }

  private ByteBuffer fetch(int number, long position, int length) {
    ByteBuffer mapping = content.mapping();
    if (mapping == null || pageFaults.isCold()) {
      byte[] bytes = new byte[length];
      content.file().read(position, bytes, 0, length);
      return verified(position, Bytes.wrap(bytes));
    }
    if (!checked.contains(number)) {
      Checksum.verify(mapping, (int) position, length - Integer.BYTES, content.origin(), position);
      checked.add(number);
    } else if (mapping.get((int) position) == 0) {
      content.requireIntact(); // The load makes any fault happen while the read is timed.
    }
    return mapping.slice((int) position, length).order(LITTLE_ENDIAN);
  }

  /** Returns a verified copy of a section that has {@code length} bytes before its checksum. */
  public static ByteBuffer read(FileContent content, long position, int length) {
    return new SectionReader(content, 0, PageFaultDetector.NONE)
        .copy(position, Bytes.wrap(new byte[length + Integer.BYTES]));
  }

  /** Fills a buffer that wraps a whole array with a section of its size, and returns it. */
  @SuppressWarnings("ByteBufferBackingArray")
  public ByteBuffer copy(long position, ByteBuffer into) {
    content.read(position, into.array());
    return verified(position, into);
  }

  private ByteBuffer verified(long position, ByteBuffer into) {
    Checksum.verify(into, 0, into.capacity() - Integer.BYTES, content.origin(), position);
    return into;
  }
}
