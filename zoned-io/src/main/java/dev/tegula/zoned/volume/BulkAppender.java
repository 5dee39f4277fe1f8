package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table or values. It keeps its zone to itself until it closes, so the file is in one
 * piece if it fits, and the journal hears of the file only when it has been synced.
 */
final class BulkAppender extends ZoneAppender {
  private @Nullable DataZone zone;
  private boolean healthy = true;

  BulkAppender(Volume volume, Inode file, Placement placement) {
    super(volume, file, placement, 0);
  }

  private DataZone zone() {
    if (zone != null && zone.room() == 0) {
      release();
    }
    if (zone == null) {
      zone = volume.allocator.lease(lifetime);
    }
    return zone;
  }

  @Override
  public long room() {
    return Math.max(0, zone().room() - buffer.size());
  }

  @Override
  void drain() {
    DataZone target = zone();
    healthy = false;
    writeTo(target);
    healthy = true;
  }

  @Override
  public void sync() {
    guarded(this::syncZones);
    volume.fileTable.listExtents(file);
  }

  private void release() {
    if (zone != null) {
      volume.zones.releaseAfterTable(zone, healthy);
      zone = null;
    }
  }

  @Override
  public void close() {
    release();
    super.close();
  }
}
