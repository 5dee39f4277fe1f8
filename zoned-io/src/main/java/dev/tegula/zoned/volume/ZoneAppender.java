package dev.tegula.zoned.volume;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Buffers a file's bytes, and writes them to the zones that its subclass chooses, padded to whole
 * blocks.
 *
 * <p>One thread appends while another may sync. They share the set of unsynced zones, which is its
 * own monitor. After any failure all further calls to write or sync fail, since a write may have
 * been partly made.
 */
abstract sealed class ZoneAppender implements WritableFile permits BulkAppender, FrameAppender {
  final Volume volume;
  final Inode file;
  final Placement lifetime;
  final AppendBuffer buffer;
  private final int header;
  private final Set<DataZone> unsynced = new LinkedHashSet<>();
  private long padding;
  private volatile @Nullable Throwable failure;

  ZoneAppender(Volume volume, Inode file, Placement placement, int header) {
    this.volume = volume;
    this.file = file;
    this.lifetime = volume.lifetime(placement);
    this.header = header;
    this.buffer = file.newBuffer(header, volume.device.blockSize());
    volume.fileTable.setOpen(file, true);
  }

  @Override
  public final void append(byte[] bytes, int offset, int length) {
    requireHealthy();
    int done = 0;
    while (done < length) {
      synchronized (file) {
        done += buffer.put(bytes, offset + done, length - done);
      }
      if (buffer.isFull()) {
        guarded(this::drain);
      }
    }
  }

  @Override
  public final void flush() {
    requireHealthy();
    while (buffer.size() > 0) {
      guarded(this::drain);
    }
  }

  /** Writes some or all of the buffer to one zone. */
  abstract void drain();

  /** Returns how many buffered bytes fit in the zone. */
  final int fitting(DataZone zone) {
    return (int) Math.min(buffer.size(), zone.room() - header);
  }

  /** Writes the header, and as much of the buffer as fits, to a zone that the caller has leased. */
  final void writeTo(DataZone zone) {
    int length = fitting(zone);
    int blocks = (int) Math.min(buffer.pad(), zone.room());
    long offset = zone.append(volume.device, buffer.array(), blocks);
    volume.fileTable.extend(file, new Extent(file.stored(), zone, offset + header, length));
    synchronized (unsynced) {
      unsynced.add(zone);
    }
    padding += blocks - length;
    volume.padding.add(blocks - length);
  }

  /** Syncs the zones that this appender has written since its last sync. */
  final void syncZones() {
    List<DataZone> due;
    synchronized (unsynced) {
      due = List.copyOf(unsynced);
      unsynced.clear();
    }
    for (DataZone zone : due) {
      try {
        volume.device.sync(zone.index);
      } catch (RuntimeException | Error e) {
        volume.zones.stopWriting(zone);
        throw e;
      }
    }
  }

  final void guarded(Runnable action) {
    requireHealthy();
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  private void requireHealthy() {
    Throwable cause = failure;
    if (cause != null) {
      String message = "Could not write " + file.name + ": " + cause.getMessage();
      throw cause instanceof StoreFullException
          ? new StoreFullException(message, cause)
          : new StoreException(message, cause);
    }
  }

  @Override
  public final long padding() {
    return padding;
  }

  @Override
  public void close() {
    file.dropBufferIfEmpty();
    volume.fileTable.setOpen(file, false);
  }
}
