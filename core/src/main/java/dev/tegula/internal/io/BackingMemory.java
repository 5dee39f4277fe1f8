package dev.tegula.internal.io;

import java.util.function.Supplier;

/** The memory behind some bytes, which can fail if it is a mapping of a file that was cut short. */
public interface BackingMemory {
  /** Throws if what has been read so far cannot be trusted. */
  void requireIntact();

  /** Returns what some reads yield, unless the memory failed under them. */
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
