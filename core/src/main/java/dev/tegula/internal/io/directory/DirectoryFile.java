package dev.tegula.internal.io.directory;

import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.nio.file.Path;
import java.util.Optional;

/** A file open for reading, which holds a descriptor only while it is in use. */
final class DirectoryFile implements ReadableFile {
  private final Path path;
  private final Descriptors descriptors;
  private final FileMapper mapper;
  private final long size;

  DirectoryFile(Path path, Descriptors descriptors, FileMapper mapper) {
    this.path = path;
    this.descriptors = descriptors;
    this.mapper = mapper;
    try (Descriptor descriptor = Descriptor.open(path)) {
      this.size = descriptor.size();
    }
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, byte[] into, int offset, int length) {
    descriptors.read(path, position, into, offset, length);
  }

  @Override
  public Optional<Mapping> map(long position, int length) {
    return mapper.forReading(path, position, length);
  }

  @Override
  public void close() {
    descriptors.forget(path);
  }
}
