package dev.tegula.zoned.emulated;

import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The file of one emulated zone, from its first write to its reset.
 *
 * <p>{@code writing} guards the writer. {@code syncing} is taken before it, and keeps the writer
 * open during a sync. The monitor guards the reader and the count of mappings. The file is deleted
 * once the zone is reset and the last mapping is closed.
 */
final class ZoneFile {
  private static final Placement BULK = new Placement.Values();

  private final Storage files;
  private final ZoneFileName name;
  private final String data;
  private final Geometry geometry;
  private final ReentrantLock writing = new ReentrantLock();
  private final ReentrantLock syncing = new ReentrantLock();
  private @Nullable WritableFile writer;
  private @Nullable ReadableFile reader;
  private boolean dirty = true;
  private boolean writeFailed;
  private boolean syncFailed;
  private int mappings;
  private @Nullable Runnable afterLastMapping;

  /** The file's length. After power loss it may end in the middle of a block. */
  private volatile long length;

  private volatile boolean finished;

  private ZoneFile(Storage files, ZoneFileName name, Geometry geometry) {
    this.files = files;
    this.name = name;
    this.data = name.data();
    this.geometry = geometry;
  }

  static ZoneFile create(Storage files, ZoneFileName name, Geometry geometry) {
    ZoneFile file = new ZoneFile(files, name, geometry);
    file.writer = files.create(file.data, BULK);
    return file;
  }

  static ZoneFile find(Storage files, ZoneFileName name, Geometry geometry, boolean finished) {
    ZoneFile file = new ZoneFile(files, name, geometry);
    try (ReadableFile existing = files.open(file.data)) {
      file.length = Math.min(existing.size(), geometry.zoneBytes());
    }
    file.finished = finished;
    return file;
  }

  long pointer() {
    int block = geometry.blockSize();
    return finished ? geometry.zoneBytes() : (length + block - 1) / block * block;
  }

  boolean isFull() {
    return pointer() == geometry.zoneBytes();
  }

  boolean isFinished() {
    return finished;
  }

  void append(byte[] bytes, int from, int count) {
    writing.lock();
    try {
      requireHealthy(!writeFailed, "write");
      WritableFile open = writer();
      int torn = (int) (pointer() - length);
      dirty = true;
      writeFailed = true;
      if (torn > 0) {
        open.append(new byte[torn], 0, torn);
      }
      open.append(bytes, from, count);
      open.flush();
      writeFailed = false;
      length = pointer() + count;
    } finally {
      writing.unlock();
    }
  }

  private WritableFile writer() {
    if (writer == null) {
      writer = files.reopen(data, BULK);
    }
    return writer;
  }

  private void requireHealthy(boolean healthy, String action) {
    if (!healthy) {
      throw new StoreException(
          "Cannot "
              + action
              + " zone "
              + name.zone()
              + " of "
              + files.location()
              + ", since an earlier "
              + action
              + " failed.");
    }
  }

  void sync() {
    syncing.lock();
    try {
      requireHealthy(!syncFailed, "sync");
      WritableFile due = takeDirtyWriter();
      if (due != null) {
        syncFailed = true;
        due.sync();
        syncFailed = false;
      }
      closeWriterIf(() -> !dirty);
    } finally {
      syncing.unlock();
    }
  }

  private @Nullable WritableFile takeDirtyWriter() {
    writing.lock();
    try {
      WritableFile due = dirty ? writer() : null;
      dirty = false;
      return due;
    } finally {
      writing.unlock();
    }
  }

  /**
   * Closes the writer if {@code done} holds, so that only zones being written keep a write
   * descriptor open.
   */
  private void closeWriterIf(BooleanSupplier done) {
    syncing.lock();
    writing.lock();
    try {
      WritableFile open = writer;
      if (open != null && done.getAsBoolean()) {
        writer = null;
        open.close();
      }
    } finally {
      writing.unlock();
      syncing.unlock();
    }
  }

  void finish() {
    if (!finished) {
      files.create(name.marker(), BULK).close();
      finished = true;
    }
    closeWriterIf(() -> !dirty);
  }

  void read(long offset, byte[] into, int from, int count) {
    int present = (int) Math.max(0, Math.min(count, length - offset));
    if (present > 0) {
      reader().read(offset, into, from, present);
    }
    Arrays.fill(into, from + present, from + count, (byte) 0);
  }

  private synchronized ReadableFile reader() {
    if (reader == null) {
      reader = files.open(data);
    }
    return reader;
  }

  Optional<Mapping> map(long offset, int count) {
    return offset + count > length
        ? Optional.empty()
        : reader().map(offset, count).map(this::track);
  }

  private synchronized Mapping track(Mapping mapping) {
    mappings++;
    return new Mapping() {
      @Override
      public ByteBuffer bytes() {
        return mapping.bytes();
      }

      @Override
      public void close() {
        mapping.close();
        untrack().ifPresent(Runnable::run);
      }
    };
  }

  private synchronized Optional<Runnable> untrack() {
    return --mappings == 0 ? Optional.ofNullable(afterLastMapping) : Optional.empty();
  }

  synchronized boolean isMapped() {
    return mappings > 0;
  }

  /**
   * Arranges to run the action when the last mapping closes. Returns false, and never runs it, if
   * nothing is mapped.
   */
  synchronized boolean deferUntilUnmapped(Runnable action) {
    afterLastMapping = mappings > 0 ? action : null;
    return mappings > 0;
  }

  /**
   * Deletes the data file. Returns the name of its marker, if it has one, for the caller to delete
   * later.
   */
  Optional<String> delete() {
    close();
    files.delete(data);
    return finished ? Optional.of(name.marker()) : Optional.empty();
  }

  void close() {
    closeWriterIf(() -> true);
    synchronized (this) {
      ReadableFile open = reader;
      reader = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
