package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table or a blob file. It holds its zone's lease until the zone is full or the file is
 * closed, so a file that fits is one extent. The file's extents enter the journal only after they
 * are synced.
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
