package dev.tegula.internal.table;

import dev.tegula.internal.bytes.Encoder;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;

/** Buffers a table on its way to a file, and ends each section of it with a checksum. */
final class TableOutput {
  private static final int BUFFER = 128 << 10;

  private final WritableFile file;
  private final LongConsumer written;
  private final Encoder buffer = new Encoder();
  private final CRC32C crc = new CRC32C();
  private long drained;

  /** Where the bytes of the buffer that are not yet in a checksum begin. */
  private int unsummed;

  TableOutput(WritableFile file, LongConsumer written) {
    this.file = file;
    this.written = written;
  }

  long position() {
    return drained + buffer.size();
  }

  Encoder buffer() {
    return buffer;
  }

  /** Copies bytes of any length, in bounded memory. */
  void put(ByteBuffer source, int offset, int length) {
    int done = 0;
    for (; length - done > BUFFER; done += BUFFER) {
      buffer.put(source, offset + done, BUFFER);
      drain();
    }
    buffer.put(source, offset + done, length - done);
  }

  /** Appends the checksum of all that was written since the last one. */
  void endSection() {
    crc.update(buffer.array(), unsummed, buffer.size() - unsummed);
    buffer.putInt((int) crc.getValue());
    crc.reset();
    unsummed = buffer.size();
    if (buffer.size() >= BUFFER) {
      drain();
    }
  }

  void drain() {
    crc.update(buffer.array(), unsummed, buffer.size() - unsummed);
    file.append(buffer.array(), 0, buffer.size());
    written.accept(buffer.size());
    drained += buffer.size();
    buffer.clear();
    unsummed = 0;
  }
}
