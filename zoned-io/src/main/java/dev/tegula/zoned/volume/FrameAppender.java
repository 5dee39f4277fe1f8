package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a WAL or manifest file, as one {@link Frame} for each flush. The journal is written only
 * when the file enters another zone, so a flush usually costs one device write, and a sync one
 * cache flush.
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
      // An empty file has no frames, but must still be in the journal.
      volume.fileTable.listExtents(file);
    }
  }

  /**
   * Lists the file's extents in the journal, unless there are too many. Recovery then need not scan
   * for its frames, and the cleaner may move it.
   */
  @Override
  public void close() {
    if (last != null && file.isCompact()) {
      volume.fileTable.listExtents(file);
    }
    super.close();
  }
}
