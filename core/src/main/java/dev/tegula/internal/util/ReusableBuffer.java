package dev.tegula.internal.util;

import java.nio.ByteBuffer;

/** A heap buffer that is used again and again, by one thread at a time. */
public final class ReusableBuffer {
  private static final int STEP = 1 << 10;
  private static final ByteBuffer EMPTY = Bytes.wrap(new byte[0]);

  private ByteBuffer kept = EMPTY;

  /**
   * Returns a buffer with a limit of {@code size}, which may be the one that was returned before. A
   * large one is not kept.
   */
  public ByteBuffer take(int size) {
    if (size > ObjectPool.MAX_BYTES) {
      return Bytes.wrap(new byte[size]);
    }
    if (size >= kept.capacity()) {
      kept = Bytes.wrap(new byte[Math.min(ObjectPool.MAX_BYTES, (size / STEP + 1) * STEP)]);
    }
    return kept.limit(size);
  }

  /** Returns whether the next use may overwrite a buffer. */
  @SuppressWarnings("ReferenceEquality") // It is the memory that matters.
  public boolean owns(ByteBuffer buffer) {
    return buffer == kept;
  }
}
