package dev.tegula.internal.io;

import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.util.Optional;

/** A file from an offset on. Closing the slice closes the file. */
public record FileSlice(ReadableFile file, long offset) implements ReadableFile {
  public static ReadableFile of(ReadableFile file, long offset) {
    return offset == 0 ? file : new FileSlice(file, offset);
  }

  @Override
  public long size() {
    return Math.max(0, file.size() - offset);
  }

  @Override
  public void read(long position, byte[] into, int from, int length) {
    file.read(offset + position, into, from, length);
  }

  @Override
  public Optional<Mapping> map(long position, int length) {
    return file.map(offset + position, length);
  }

  @Override
  public void close() {
    file.close();
  }
}
