package dev.tegula.spi;

import java.nio.ByteBuffer;

/** A memory-mapped part of a file. */
public interface Mapping extends AutoCloseable {
  /** Returns the mapped bytes, from index zero. */
  ByteBuffer bytes();

  /** Unmaps at once. The engine never touches the bytes afterwards. */
  @Override
  void close();
}
