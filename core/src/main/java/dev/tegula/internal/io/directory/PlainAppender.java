package dev.tegula.internal.io.directory;

import dev.tegula.spi.WritableFile;

/** Appends with one system call each time, which suits callers that bring large pieces. */
final class PlainAppender implements WritableFile {
  private final Descriptor file;
  private long size;

  PlainAppender(Descriptor file, long size) {
    this.file = file;
    this.size = size;
  }

  @Override
  public void append(byte[] bytes, int offset, int length) {
    file.write(size, bytes, offset, length);
    size += length;
  }

  @Override
  public void flush() {}

  @Override
  public void sync() {
    file.sync();
  }

  @Override
  public void close() {
    file.close();
  }
}
