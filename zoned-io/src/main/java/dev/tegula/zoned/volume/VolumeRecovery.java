package dev.tegula.zoned.volume;

import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * Rebuilds the file table and the zones' state from a journal segment and the device's write
 * pointers.
 */
record VolumeRecovery(DeviceLayout layout, ZoneManager zones, FileTable fileTable) {
  /** Returns a manager for the device's zones, with no files in them yet. */
  static ZoneManager scanZones(DeviceLayout layout, JournalSegment.ZonePair journal) {
    IntPredicate holdsData = zone -> zone != journal.zone() && zone != journal.partner();
    List<ZoneReport> reports = layout.reports();
    long zoneBytes =
        layout
            .writable()
            .filter(holdsData)
            .mapToLong(zone -> reports.get(zone).capacity())
            .min()
            .orElse(reports.get(journal.zone()).capacity());
    ZoneManager zones =
        new ZoneManager(zoneBytes, layout.device().blockSize(), layout.device().maxActive());
    for (int zone = 0; zone < reports.size(); zone++) {
      ZoneReport report = reports.get(zone);
      if (!holdsData.test(zone)) {
        zones.exclude(zone, Zone.State.JOURNAL);
      } else if (report.condition() == Condition.CONVENTIONAL) {
        zones.exclude(zone, Zone.State.CONVENTIONAL);
      } else {
        zones.adopt(zone, report);
        if (DeviceLayout.isFailed(report)) {
          zones.exclude(zone, DeviceLayout.unusableState(report));
        }
      }
    }
    return zones;
  }

  void restore(JournalEntry entry) {
    if (entry instanceof JournalEntry.ByExtents byExtents) {
      restore(new Inode(byExtents.name(), byExtents.placement(), 0), byExtents.pieces(), List.of());
    } else if (entry instanceof JournalEntry.ByFrames byFrames) {
      NavigableMap<Long, JournalEntry.StoredExtent> pieces = new TreeMap<>();
      for (JournalEntry.FrameStart start : byFrames.frameStarts()) {
        Frame.scan(layout.scanner(start.zone()), start.offset(), byFrames.salt())
            .forEach(piece -> pieces.put(piece.position(), piece));
      }
      Inode file = new Inode(byFrames.name(), byFrames.placement(), byFrames.salt());
      byFrames.frameStarts().stream()
          .filter(start -> layout.reports().get(start.zone()).condition() == Condition.OFFLINE)
          .forEach(start -> file.lostZone = start.zone());
      restore(file, pieces.values(), byFrames.frameStarts());
    }
  }

  private void restore(
      Inode file,
      Collection<JournalEntry.StoredExtent> pieces,
      List<JournalEntry.FrameStart> frameStarts) {
    fileTable.link(file);
    pieces.forEach(piece -> restore(file, piece));
    file.extents().stream().map(Extent::zone).distinct().forEach(fileTable::updateLifetime);
    if (frameStarts.isEmpty() || (file.isCompact() && file.lostZone < 0)) {
      fileTable.listExtents(file);
    } else {
      frameStarts.forEach(start -> fileTable.addFrameStart(file, start));
    }
  }

  /**
   * Restores one extent. Power loss may have cut off the end of a framed file, so its extent is
   * trimmed to the write pointer. Any other file was synced before it was listed, so missing bytes
   * are damage.
   */
  private void restore(Inode file, JournalEntry.StoredExtent piece) {
    ZoneReport report = layout.reports().get(piece.zone());
    long present = Math.min(piece.length(), report.pointer() - piece.offset());
    boolean mayBeTorn =
        Placements.isFramed(file.placement) && report.condition() != Condition.OFFLINE;
    long length = mayBeTorn ? present : piece.length();
    if (length > 0) {
      DataZone zone = zones.zoneAt(piece.zone());
      if (present < length) {
        zones.markTruncated(zone);
      }
      fileTable.extend(file, new Extent(piece.position(), zone, piece.offset(), length));
    }
  }
}
