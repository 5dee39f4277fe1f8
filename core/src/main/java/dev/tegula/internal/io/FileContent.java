package dev.tegula.internal.io;

import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** The bytes of a finished file, mapped or read by position. Thread-safe until it is closed. */
public sealed interface FileContent extends BackingMemory, AutoCloseable
    permits MappedContent, PositionalContent {
  /** Takes ownership of a file, and maps its first {@code length} bytes if asked and possible. */
  static FileContent of(ReadableFile file, long length, boolean mapped, FileLocation origin) {
    try {
      if (file.size() < length) {
        throw origin.damaged(file.size(), "it ends there, but should have " + length + " bytes");
      }
      Optional<Mapping> mapping =
          mapped && length <= Integer.MAX_VALUE ? file.map(0, (int) length) : Optional.empty();
      return mapping.isPresent()
          ? MappedContent.of(file, mapping.get(), origin)
          : new PositionalContent(file, origin, new ConcurrentLinkedQueue<>());
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  ReadableFile file();

  FileLocation origin();

  /** Returns the whole content if it is mapped. */
  @Nullable ByteBuffer mapping();

  /** Copies bytes without verifying any checksum. */
  void read(long position, byte[] into);

  /**
   * Brings the file's last pages, from a position on, into the page cache if they are mapped. A
   * fault on one would read hundreds of kilobytes around it, and so evict those of other files,
   * which would then fault in turn.
   */
  default void loadEnd(long from) {}

  /** Verifies a section's checksum, and returns it in off-heap memory that lasts until close. */
  ByteBuffer resident(long position, int length);

  @Override
  void close();
}
