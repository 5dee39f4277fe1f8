package dev.tegula.internal.directory;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.WritableFile;
import java.io.UncheckedIOException;
import java.nio.MappedByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Appends small pieces through a mapped window, where they outlive the process at the cost of a
 * copy and no system call.
 *
 * <p>One thread appends while another may sync. The monitor guards replacing the window against
 * forcing it. Every byte stored through the window lies below {@code reserved}: touching a page
 * that a full disk cannot back is a signal, whereas writing zeroes first fails with an exception.
 */
final class MappedAppender implements WritableFile {
  /** From this size a plain write is as cheap. It is also the smallest window. */
  private static final int LARGE = 64 << 10;

  private static final int PLAIN_APPENDS_AFTER_SYNC = 32;
  private static final int MIN_STEP = 16 << 10;

  private static final int MAX_WINDOW = 16 << 20;
  private static final byte[] ZEROES = new byte[128 << 10];

  /** On Linux, syncing a file covers its mappings. */
  private static final boolean FORCE_WINDOW = !System.getProperty("os.name", "").equals("Linux");

  private final Descriptor file;
  private final Mapper mapper;
  private final AtomicInteger plainAppends = new AtomicInteger();
  private long size;
  private long reserved;
  private @Nullable Mapping window;
  private long windowStart;
  private long windowEnd;

  MappedAppender(Descriptor file, Mapper mapper) {
    this.file = file;
    this.mapper = mapper;
  }

  @Override
  public void append(byte[] bytes, int offset, int length) {
    long end = size + length;
    if (length < LARGE && end > windowEnd) {
      moveWindow();
    }
    boolean small = length < LARGE;
    while (small && end > reserved) {
      reserve();
    }
    if (small && window != null && !followsSync()) {
      window.bytes().put((int) (size - windowStart), bytes, offset, length);
    } else {
      file.write(size, bytes, offset, length);
      reserved = Math.max(reserved, end);
    }
    size = end;
  }

  /**
   * Another sync is then likely soon. A store through the window would make it write a whole large
   * page, where a plain write dirties one block.
   */
  private boolean followsSync() {
    return plainAppends.get() > 0 && plainAppends.decrementAndGet() >= 0;
  }

  /**
   * Steps are small, because zeroes that reach the disk are wasted writes. They are aligned, so
   * that the kernel can back each with one large page.
   */
  private void reserve() {
    int step = (int) Long.highestOneBit(Math.min(Math.max(size / 8, MIN_STEP), ZEROES.length));
    int length = step - (int) (reserved % step);
    file.write(reserved, ZEROES, 0, length);
    reserved += length;
  }

  private synchronized void moveWindow() {
    forceWindow();
    dropWindow();
    int length = (int) Math.min(Math.max(size, LARGE), MAX_WINDOW);
    window = mapper.forWriting(file.path(), size, length).orElse(null);
    windowStart = size;
    windowEnd = size + length;
  }

  private synchronized void forceWindow() {
    if (FORCE_WINDOW && window != null) {
      try {
        ((MappedByteBuffer) window.bytes()).force();
      } catch (UncheckedIOException e) {
        throw Failures.of("sync", file.path(), requireNonNull(e.getCause()));
      }
    }
  }

  private synchronized void dropWindow() {
    if (window != null) {
      window.close();
      window = null;
    }
  }

  @Override
  public void flush() {}

  @Override
  public void sync() {
    forceWindow();
    file.sync();
    plainAppends.set(PLAIN_APPENDS_AFTER_SYNC);
  }

  @Override
  public void close() {
    try (file) {
      dropWindow();
      trim();
    }
  }

  /** The file may live on, and has no more use for the room ahead. */
  private void trim() {
    try {
      file.truncate(size);
    } catch (StoreException e) {
      Diagnostics.log(DEBUG, "Could not trim " + file.path() + ", which is no harm.", e);
    }
  }
}
