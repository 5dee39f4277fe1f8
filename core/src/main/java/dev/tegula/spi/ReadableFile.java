package dev.tegula.spi;

import dev.tegula.CorruptionException;
import java.util.Optional;

/** A file being read, by any number of threads. */
public interface ReadableFile extends AutoCloseable {
  /** Returns the size at opening. A {@linkplain Placement.Log WAL} may end in extra zeroes. */
  long size();

  /**
   * Reads exactly {@code length} bytes, which may have been flushed after the file was opened. In a
   * WAL segment they need only have been appended.
   *
   * @throws CorruptionException if the file ends first
   */
  void read(long position, byte[] into, int offset, int length);

  /** Maps part of the file, or returns nothing, in which case the engine reads by position. */
  Optional<Mapping> map(long position, int length);

  /** Closes the file, after its mappings. */
  @Override
  void close();
}
