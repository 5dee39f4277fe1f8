package dev.tegula.compaction;

import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zoning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rules that keep a DTable within its band, and the merges that divide and join DTables.
 *
 * @param bytes the most that a DTable should hold
 * @param segments the most segments that it should have
 * @param division the most parts into which it is divided
 * @param fill the share of a band below which no part should be
 * @param small the size below which a DTable is joined to like neighbours
 */
record BandLimits(long bytes, int segments, int division, double fill, long small) {
  private static final int BAND_TABLES = 8;

  /** Less than any run that the engine has ended for its number of keys. */
  private static final long MAX_SMALL = 4 << 20;

  /** Fewer small DTables in a row than this are not worth a merge. */
  private static final int MIN_SMALL_TABLES = 4;

  static BandLimits of(Settings settings, Optional<Zoning> zoning) {
    long table = settings.get(Shape.TABLE_SIZE);
    long chosen = settings.get(LwcProvider.BAND);
    long bytes = zoning.map(Zoning::zoneBytes).orElse(chosen > 0 ? chosen : BAND_TABLES * table);
    return new BandLimits(
        bytes,
        settings.get(LwcProvider.SEGMENTS),
        settings.get(LwcProvider.DIVISION),
        settings.get(LwcProvider.FILL) / 100.0,
        Math.min(MAX_SMALL, Math.min(table / 4, bytes / 64)));
  }

  /** A lone segment is always given another, since dividing it might change nothing. */
  boolean hasRoom(DTable table, long piece) {
    return table.segments().size() <= 1
        || (table.segments().size() < segments && table.bytes() + piece <= bytes);
  }

  /** Merges DTables into equal parts, as few as keeps each well within a band. */
  Plan divide(List<DTable> tables) {
    List<Run> runs = tables.stream().flatMap(table -> table.segments().stream()).toList();
    long total = runs.stream().mapToLong(Run::bytes).sum();
    // What comes here is just short of a band, and should be divided as if it were not.
    long size = Math.max(total, Math.min(bytes, total + total / 4));
    long most = (long) (size / Math.max(fill * bytes, 2.0 * small + 1));
    long parts = Math.max(Math.min(division, most), (total + bytes - 1) / bytes);
    long part = parts == 1 ? Long.MAX_VALUE : total / parts + 1;
    return new Plan.Merge(
        runs,
        List.of(new Plan.Output(Key.FIRST, tables.get(0).level(), part, new Plan.Home.Band())));
  }

  /** Returns the first few small DTables in a row, or none. */
  List<DTable> smallTables(Tree tree, List<DTable> level) {
    List<DTable> smallTables = new ArrayList<>();
    long total = 0;
    for (DTable table : level) {
      if (table.bytes() >= small || table.isBusy(tree) || total >= 2 * small) {
        if (smallTables.size() >= MIN_SMALL_TABLES
            || (total >= 2 * small && smallTables.size() > 1)) {
          break;
        }
        smallTables.clear();
        total = 0;
      } else if (!table.isEmpty()) {
        smallTables.add(table);
        total += table.bytes();
      }
    }
    return smallTables.size() >= MIN_SMALL_TABLES || total >= 2 * small ? smallTables : List.of();
  }
}
