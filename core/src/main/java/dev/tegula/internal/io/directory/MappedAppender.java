package dev.tegula.internal.io.directory;

import static java.lang.System.Logger.Level.DEBUG;

import dev.tegula.StoreException;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.WritableFile;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Appends to a WAL segment through a mapping, so that a small write survives the death of the
 * process at the cost of a copy and no system call.
 *
 * <p>One thread appends while another may sync. Every byte stored through the window lies below
 * {@code reserved}: touching a page that a full disk cannot back raises SIGBUS, whereas writing
 * zeroes first fails with an exception.
 */
final class MappedAppender implements WritableFile {
  private static final int PLAIN_APPENDS_AFTER_SYNC = 32;
  private static final int MIN_STEP = 16 << 10;

  private final Descriptor file;
  private final MappedWindow window;
  private final AtomicInteger plainAppends = new AtomicInteger();
  private long size;
  private long reserved;

  /**
   * Whether any append in this window was a plain write. Preallocating far ahead is wasted on
   * those.
   */
  private boolean appendedPlainly;

  MappedAppender(Descriptor file, FileMapper mapper) {
    this.file = file;
    this.window = new MappedWindow(file, mapper);
  }

  @Override
  public void append(byte[] bytes, int offset, int length) {
    long end = size + length;
    boolean small = length < MappedWindow.OVERLAP; // From that size a plain write is as cheap.
    if (small && end > window.end()) {
      window.cover(size, length, appendedPlainly ? Long.MAX_VALUE : reserved);
      appendedPlainly = false;
    }
    while (small && end > reserved) {
      reserve();
    }
    if (!small || followsSync() || !window.put(size, bytes, offset, length)) {
      write(size, bytes, offset, length);
      reserved = Math.max(reserved, end);
      appendedPlainly = true;
    }
    size = end;
  }

  /**
   * Returns whether a sync was recent, so that another is likely. A store through the mapping would
   * make it write a whole large page, whereas a plain write dirties one block.
   */
  private boolean followsSync() {
    return plainAppends.get() > 0 && plainAppends.decrementAndGet() >= 0;
  }

  /**
   * Preallocates by writing zeroes. Steps are small, because zeroes that reach the disk are wasted
   * writes. They are aligned, so that the kernel can back each with one large page.
   */
  private void reserve() {
    if (window.isPreallocated(reserved)) {
      reserved = window.end();
      return;
    }
    int step =
        (int)
            Long.highestOneBit(Math.min(Math.max(size / 8, MIN_STEP), MappedWindow.ZEROES.length));
    int length = step - (int) (reserved % step);
    write(reserved, MappedWindow.ZEROES, 0, length);
    reserved += length;
  }

  private void write(long position, byte[] bytes, int offset, int length) {
    window.beforeWriteUpTo(position + length);
    file.write(position, bytes, offset, length);
  }

  @Override
  public void flush() {}

  @Override
  public void sync() {
    window.force();
    file.sync();
    plainAppends.set(PLAIN_APPENDS_AFTER_SYNC);
  }

  @Override
  public void close() {
    try (file) {
      window.close();
      trim();
    }
  }

  /** Drops the preallocated zeroes, since the segment may be kept as a blob file. */
  private void trim() {
    try {
      file.truncate(size);
    } catch (StoreException e) {
      Diagnostics.log(DEBUG, "Could not trim " + file.path() + ". This is harmless.", e);
    }
  }
}
