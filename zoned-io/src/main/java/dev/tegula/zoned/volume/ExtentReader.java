package dev.tegula.zoned.volume;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.ReadableFile;
import java.util.Arrays;
import java.util.Optional;

/**
 * Reads a file through its extents. Thread-safe. Each read pins its zone against a reset. If
 * pinning fails because the zone was just cleaned, the file already has a new extent, and the read
 * is retried.
 */
final class ExtentReader implements ReadableFile {
  private final Volume volume;
  private final Inode file;
  private final long size;

  /**
   * Where the last read ended, to detect sequential reads. It is only a hint, so races are
   * harmless.
   */
  private long next = -1;

  ExtentReader(Volume volume, Inode file) {
    this.volume = volume;
    this.file = file;
    this.size = file.stored();
    if (file.lostZone >= 0) {
      // Fail now, or the remaining frames would look like a file that a crash had truncated.
      throw damaged(0, "part of it was in zone " + file.lostZone + ", which is offline");
    }
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void read(long position, byte[] into, int offset, int length) {
    boolean sequential = position == next;
    next = position + length;
    int done = 0;
    while (done < length) {
      done += readSome(position + done, into, offset + done, length - done, sequential);
    }
  }

  private int readSome(long position, byte[] into, int offset, int length, boolean sequential) {
    Extent extent = file.find(position);
    if (extent == null) {
      if (file.readBuffered(position, into, offset, length)) {
        return length;
      }
      if (file.find(position) != null) {
        return 0; // The buffer was just written to a zone, so retry.
      }
      throw damaged(position, "the file ends before that offset");
    }
    if (position < extent.position()) {
      int gap = (int) Math.min(length, extent.position() - position);
      Arrays.fill(into, offset, offset + gap, (byte) 0);
      return gap;
    }
    DataZone zone = extent.zone();
    if (!zone.tryPin()) {
      if (extent.equals(file.find(position))) {
        throw new StoreException(origin() + " was deleted while it was being read.");
      }
      return 0;
    }
    try {
      long from = extent.offset() + position - extent.position();
      int count = (int) Math.min(length, extent.end() - position);
      if (from + count > zone.written) {
        throw damaged(position, "zone " + zone.index + " has lost those bytes");
      }
      volume.cache.read(zone, from, into, offset, count, sequential);
      return count;
    } finally {
      zone.unpin();
    }
  }

  private String origin() {
    return file.name + " in " + volume.device.location();
  }

  private CorruptionException damaged(long position, String what) {
    return Integrity.damaged(origin(), position, what);
  }

  @Override
  public Optional<Mapping> map(long position, int length) {
    Extent extent = file.find(position);
    if (extent == null
        || position < extent.position()
        || position + length > extent.end()
        || !extent.zone().tryPin()) {
      return Optional.empty();
    }
    try {
      long offset = extent.offset() + position - extent.position();
      return volume.device.map(extent.zone().index, offset, length);
    } finally {
      extent.zone().unpin();
    }
  }

  @Override
  public void close() {}
}
