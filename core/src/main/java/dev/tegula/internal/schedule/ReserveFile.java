package dev.tegula.internal.schedule;

import static java.lang.System.Logger.Level.DEBUG;

import dev.tegula.StoreException;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/**
 * A file that holds disk space against other programs, and is deleted when the store needs that
 * space. Its content means nothing, so it is never synced or read. The monitor guards changes.
 */
public final class ReserveFile {
  private final Storage storage;
  private final LongConsumer written;
  private volatile long size;

  /** Takes over the file that an earlier open left. {@code written} gets the size of each write. */
  public ReserveFile(Storage storage, LongConsumer written) {
    this.storage = storage;
    this.written = written;
    if (storage.list().contains(FileNames.RESERVE)) {
      try (ReadableFile file = storage.open(FileNames.RESERVE)) {
        size = file.size();
      }
    }
  }

  long size() {
    return size;
  }

  /** Appends random bytes, which a file system cannot compress. Returns false if that fails. */
  synchronized boolean grow(int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(size).nextBytes(bytes);
    Placement placement = new Placement.Manifest();
    try (WritableFile file =
        size == 0
            ? storage.create(FileNames.RESERVE, placement)
            : storage.reopen(FileNames.RESERVE, placement)) {
      file.append(bytes, 0, length);
      file.flush();
      size += length;
      written.accept(length);
      return true;
    } catch (StoreException e) {
      Diagnostics.log(DEBUG, "Could not extend the reserve in " + storage.location() + ".", e);
      shrinkTo(0);
      return false;
    }
  }

  /** A failure is only logged, since whatever needed the space will then report its own. */
  synchronized void shrinkTo(long length) {
    try {
      if (length == 0) {
        storage.delete(FileNames.RESERVE);
      } else if (length < size) {
        storage.truncate(FileNames.RESERVE, length);
      }
      size = Math.min(size, length);
    } catch (StoreException e) {
      Diagnostics.log(DEBUG, "Could not release the reserve in " + storage.location() + ".", e);
    }
  }
}
