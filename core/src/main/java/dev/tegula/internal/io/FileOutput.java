package dev.tegula.internal.io;

import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;

/** Buffers the writes to a file, and ends each section of it with a checksum. */
public final class FileOutput {
  private static final int BUFFER = 128 << 10;

  private final WritableFile file;
  private final LongConsumer written;
  private final Encoder buffer = new Encoder();
  private final CRC32C crc = new CRC32C();
  private long drained;

  /** Where the bytes of the buffer that are not yet in a checksum begin. */
  private int unsummed;

  public FileOutput(WritableFile file, LongConsumer written) {
    this.file = file;
    this.written = written;
  }

  public long position() {
    return drained + buffer.size();
  }

  public Encoder buffer() {
    return buffer;
  }

  /** Copies bytes of any length, in bounded memory. */
  public void put(ByteBuffer source, int offset, int length) {
    int done = 0;
    for (; length - done > BUFFER; done += BUFFER) {
      buffer.put(source, offset + done, BUFFER);
      drain();
    }
    buffer.put(source, offset + done, length - done);
  }

  /** Appends the checksum of all that was written since the last one. */
  public void endSection() {
    crc.update(buffer.array(), unsummed, buffer.size() - unsummed);
    buffer.putInt((int) crc.getValue());
    crc.reset();
    unsummed = buffer.size();
    drainIfFull();
  }

  /** Leaves all that was written since the last checksum out of the next. */
  public void skipSection() {
    crc.reset();
    unsummed = buffer.size();
    drainIfFull();
  }

  public void drainIfFull() {
    if (buffer.size() >= BUFFER) {
      drain();
    }
  }

  public void drain() {
    crc.update(buffer.array(), unsummed, buffer.size() - unsummed);
    file.append(buffer.array(), 0, buffer.size());
    written.accept(buffer.size());
    drained += buffer.size();
    buffer.clear();
    unsummed = 0;
  }
}
