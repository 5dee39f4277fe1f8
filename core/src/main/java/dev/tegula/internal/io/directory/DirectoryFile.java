package dev.tegula.internal.io.directory;

import com.google.common.primitives.Longs;
import dev.tegula.internal.cache.CachedFile;
import dev.tegula.internal.cache.FileCache;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.nio.file.Path;
import java.util.Optional;

/** A file open for reading. It has a descriptor only while the process's cache has room for it. */
final class DirectoryFile implements ReadableFile {
  private static final CachedFile.Charge ONE_DESCRIPTOR =
      new CachedFile.Charge(new FileCache(descriptorLimit()), 1);

  private final Path path;
  private final FileMapper mapper;
  private final CachedFile<Descriptor> descriptor;
  private final long size;

  DirectoryFile(Path path, FileMapper mapper) {
    this.path = path;
    this.mapper = mapper;
    this.descriptor =
        new CachedFile<>(() -> Descriptor.open(path), Descriptor::close, open -> ONE_DESCRIPTOR);
    // A file that gets mapped is never read by position, and should not take a cached descriptor.
    try (Descriptor temporary = Descriptor.open(path)) {
      this.size = temporary.size();
    }
  }

  /** Takes an eighth of what the process may open, and leaves the rest to the application. */
  private static long descriptorLimit() {
    return Longs.constrainToRange(Descriptor.limit() / 8, 16, 4096);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, byte[] into, int offset, int length) {
    try (var lease = descriptor.acquire()) {
      lease.reader.read(position, into, offset, length);
    }
  }

  @Override
  public Optional<Mapping> map(long position, int length) {
    return mapper.forReading(path, position, length);
  }

  @Override
  public void close() {
    descriptor.close();
  }
}
