package dev.tegula.internal.io;

import dev.tegula.spi.ReadableFile;

/** Reads a range of a file in bounded memory. */
public final class Chunks {
  /** The size that suits a copy. */
  public static final int SIZE = 1 << 20;

  /** Receives the start of an array, which is used again for the next chunk. */
  public interface Sink {
    void accept(byte[] bytes, int length);
  }

  private Chunks() {}

  public static void read(ReadableFile file, long from, long to, int size, Sink sink) {
    byte[] chunk = new byte[(int) Math.min(to - from, size)];
    for (long at = from; at < to; at += size) {
      int length = (int) Math.min(size, to - at);
      file.read(at, chunk, 0, length);
      sink.accept(chunk, length);
    }
  }
}
