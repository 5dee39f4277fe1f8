package dev.tegula.zoned.volume;

import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** Rebuilds the files and zones from the journal's chapter and the device's pointers. */
record Recovery(Layout layout, Plots plots, Ledger ledger) {
  /** Returns the data zones of a device, with nothing known of what they hold. */
  static Plots survey(Layout layout, Chapter.Place journal) {
    IntPredicate holdsData = zone -> zone != journal.zone() && zone != journal.partner();
    List<ZoneReport> reports = layout.reports();
    long zoneBytes =
        layout
            .writable()
            .filter(holdsData)
            .mapToLong(zone -> reports.get(zone).capacity())
            .min()
            .orElse(reports.get(journal.zone()).capacity());
    Plots plots = new Plots(zoneBytes, layout.device().blockSize(), layout.device().maxActive());
    for (int zone = 0; zone < reports.size(); zone++) {
      ZoneReport report = reports.get(zone);
      if (!holdsData.test(zone)) {
        plots.exclude(zone, Zone.State.JOURNAL);
      } else if (report.condition() == Condition.CONVENTIONAL) {
        plots.exclude(zone, Zone.State.CONVENTIONAL);
      } else {
        plots.adopt(zone, report);
        if (Layout.isWorn(report)) {
          plots.exclude(zone, Layout.unusableState(report));
        }
      }
    }
    return plots;
  }

  void restore(Entry entry) {
    if (entry instanceof Entry.Placed placed) {
      restore(new Inode(placed.name(), placed.placement(), 0), placed.pieces(), List.of());
    } else if (entry instanceof Entry.Trailed trailed) {
      NavigableMap<Long, Entry.Piece> pieces = new TreeMap<>();
      for (Entry.Start start : trailed.trail()) {
        Frame.scan(layout.window(start.zone()), start.offset(), trailed.salt())
            .forEach(piece -> pieces.put(piece.position(), piece));
      }
      Inode file = new Inode(trailed.name(), trailed.placement(), trailed.salt());
      trailed.trail().stream()
          .filter(start -> layout.reports().get(start.zone()).condition() == Condition.OFFLINE)
          .forEach(start -> file.lostZone = start.zone());
      restore(file, pieces.values(), trailed.trail());
    }
  }

  private void restore(Inode file, Collection<Entry.Piece> pieces, List<Entry.Start> trail) {
    ledger.link(file);
    pieces.forEach(piece -> restore(file, piece));
    file.extents().stream().map(Extent::plot).distinct().forEach(ledger::settleLane);
    if (trail.isEmpty() || (file.isCompact() && file.lostZone < 0)) {
      ledger.place(file);
    } else {
      trail.forEach(start -> ledger.trail(file, start));
    }
  }

  /** Power loss may take the end of a stream. Any other file was synced before it was listed. */
  private void restore(Inode file, Entry.Piece piece) {
    ZoneReport report = layout.reports().get(piece.zone());
    long present = Math.min(piece.length(), report.pointer() - piece.offset());
    boolean mayBeTorn = Lanes.isStream(file.placement) && report.condition() != Condition.OFFLINE;
    long length = mayBeTorn ? present : piece.length();
    if (length > 0) {
      Plot plot = plots.plotOf(piece.zone());
      if (present < length) {
        plots.markShort(plot);
      }
      ledger.extend(file, new Extent(piece.position(), plot, piece.offset(), length));
    }
  }
}
