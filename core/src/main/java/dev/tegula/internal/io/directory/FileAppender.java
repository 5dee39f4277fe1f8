package dev.tegula.internal.io.directory;

import dev.tegula.StoreException;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Appends with positional writes, optionally in whole huge pages. Linux then caches and maps the
 * file in such pages, so a random read seldom misses the TLB.
 *
 * <p>Gathering a page takes a 2 MiB buffer, of which the process has at most four. A file that is
 * small, is flushed early, or finds none free, is written as it comes. A sync touches nothing but
 * the descriptor, so it may run during an append.
 */
final class FileAppender implements WritableFile {
  private static final int HUGE_PAGE = 2 << 20;

  private static final Semaphore BUFFERS =
      new Semaphore((int) Math.min(4, DirectLimit.BYTES / (32 * HUGE_PAGE)));

  private final Descriptor file;
  private @Nullable DirectMemory buffer;
  private boolean decided;
  private long written;

  FileAppender(Descriptor file, long size, boolean hugePages) {
    this.file = file;
    this.written = size;
    this.decided = !hugePages;
  }

  @Override
  public void append(byte[] bytes, int offset, int length) {
    if (!decided && written + length > HUGE_PAGE) {
      decided = true;
      buffer = borrow();
    }
    if (buffer == null) {
      file.write(written, bytes, offset, length);
      written += length;
    } else {
      gather(buffer.bytes(), bytes, offset, length);
    }
  }

  private static @Nullable DirectMemory borrow() {
    if (DirectLimit.isScarce(HUGE_PAGE) || !BUFFERS.tryAcquire()) {
      return null;
    }
    try {
      return new DirectMemory(HUGE_PAGE);
    } catch (StoreException outOfMemory) {
      BUFFERS.release();
      return null;
    }
  }

  private void gather(ByteBuffer page, byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      int room = HUGE_PAGE - (int) (written % HUGE_PAGE) - page.position();
      int count = Math.min(room, length - done);
      page.put(bytes, offset + done, count);
      done += count;
      if (count == room) {
        flush();
      }
    }
  }

  @Override
  public void flush() {
    decided = true;
    if (buffer != null) {
      ByteBuffer page = buffer.bytes();
      file.write(written, page.slice(0, page.position()));
      written += page.position();
      page.clear();
    }
  }

  @Override
  public void sync() {
    file.sync();
  }

  @Override
  public void close() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
      BUFFERS.release();
    }
    file.close();
  }
}
