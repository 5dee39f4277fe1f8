package dev.tegula.zoned.drive;

import dev.tegula.zoned.drive.ffi.Libc;
import java.util.ArrayDeque;
import java.util.Deque;
import jnr.ffi.Pointer;

/**
 * A pool of native buffers, aligned for direct I/O.
 *
 * <p>A buffer belongs to the thread that took it until it is given back. The monitor guards the
 * idle buffers. Closing frees only those, and a buffer in use is freed when it is given back.
 */
final class AlignedBufferPool implements AutoCloseable {
  static final int SIZE = 1 << 20;

  /** The largest page, and so the largest logical block, of the supported kernels. */
  private static final int ALIGNMENT = 64 << 10;

  private static final int MAX_IDLE = 32;

  private final Libc libc;
  private final Deque<Pointer> idle = new ArrayDeque<>();
  private boolean closed;

  AlignedBufferPool(Libc libc) {
    this.libc = libc;
  }

  synchronized Pointer take() throws ErrnoException {
    Pointer buffer = idle.isEmpty() ? libc.aligned_alloc(ALIGNMENT, SIZE) : idle.pop();
    if (buffer == null) {
      throw new ErrnoException(ErrnoException.ENOMEM);
    }
    return buffer;
  }

  synchronized void give(Pointer buffer) {
    if (closed || idle.size() == MAX_IDLE) {
      libc.free(buffer);
    } else {
      idle.push(buffer);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!idle.isEmpty()) {
      libc.free(idle.pop());
    }
  }
}
