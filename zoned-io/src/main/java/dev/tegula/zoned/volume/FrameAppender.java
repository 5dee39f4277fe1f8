package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a log or a manifest, one {@link Frame} at each flush. The journal is told once for each
 * zone that the file enters, so a flush is one write and a sync is one more command.
 */
final class FrameAppender extends ZoneAppender {
  private @Nullable DataZone last;

  FrameAppender(Volume volume, Inode file, Placement placement) {
    super(volume, file, placement, Frame.HEADER);
  }

  @Override
  void drain() {
    DataZone zone = volume.allocator.lease(lifetime);
    boolean healthy = true;
    try {
      if (zone != last) {
        volume.fileTable.addFrameStart(file, new JournalEntry.FrameStart(zone.index, zone.written));
        volume.journal.commit();
        last = zone;
      }
      Frame.writeHeader(
          buffer.array(), file.salt, zone.index, zone.written, file.stored(), fitting(zone));
      healthy = false;
      writeTo(zone);
      healthy = true;
    } finally {
      volume.zones.release(zone, healthy);
    }
  }

  @Override
  public void sync() {
    guarded(this::syncZones);
    if (last == null) {
      volume.fileTable.listExtents(file); // It is empty, but exists.
    }
  }

  /** A file that lives on should not be scanned at each open, nor keep its zones from cleaning. */
  @Override
  public void close() {
    if (last != null && file.isCompact()) {
      volume.fileTable.listExtents(file);
    }
    super.close();
  }
}
