package dev.tegula.internal.io;

import java.util.function.Supplier;

/** The memory behind some bytes. Reads from it yield garbage if it maps a truncated file. */
public interface BackingMemory {
  /** Throws if what has been read so far cannot be trusted. */
  void requireIntact();

  /** Runs some reads and returns their result, or throws if the memory failed meanwhile. */
  default <T> T guard(Supplier<T> reads) {
    try {
      T result = reads.get();
      requireIntact();
      return result;
    } catch (RuntimeException | InternalError e) {
      requireIntact();
      throw e;
    }
  }
}
