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
 * The size limits of a DTable, and the merges that split and join DTables to meet them. A band is
 * the LWC-tree paper's unit of SMR space, which holds one DTable. On zoned storage it is a zone.
 *
 * @param bytes the size of a band
 * @param segments the maximum number of segments in a DTable
 * @param division the number of parts that a full DTable is split into, if {@code fill} allows
 * @param fill the fraction of a band that each part should fill at least
 * @param small the size below which adjacent DTables are joined
 */
record BandLimits(long bytes, int segments, int division, double fill, long small) {
  private static final int BAND_TABLES = 8;

  /**
   * The upper bound of {@code small}. It is below the size of any table that the engine cut at its
   * key limit, since joining such tables would only produce them again.
   */
  private static final long MAX_SMALL = 4 << 20;

  /** The number of adjacent small DTables that justifies a merge. */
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

  /**
   * Returns whether a segment of {@code piece} bytes may be appended. A DTable with one segment
   * always has room, since splitting it might produce the same DTable again.
   */
  boolean hasRoom(DTable table, long piece) {
    return table.segments().size() <= 1
        || (table.segments().size() < segments && table.bytes() + piece <= bytes);
  }

  /**
   * Returns a plan that merges the DTables and splits the output into equal parts. It makes {@code
   * division} parts, or fewer if they would be too small, or more if they would exceed a band.
   */
  Plan divide(List<DTable> tables) {
    List<Run> runs = tables.stream().flatMap(table -> table.segments().stream()).toList();
    long total = runs.stream().mapToLong(Run::bytes).sum();
    // A DTable is split just before it fills its band, so round its size up by at most a quarter to
    // count it as full.
    long size = Math.max(total, Math.min(bytes, total + total / 4));
    long most = (long) (size / Math.max(fill * bytes, 2.0 * small + 1));
    long parts = Math.max(Math.min(division, most), (total + bytes - 1) / bytes);
    long part = parts == 1 ? Long.MAX_VALUE : total / parts + 1;
    return new Plan.Merge(
        runs,
        List.of(new Plan.Output(Key.FIRST, tables.get(0).level(), part, new Plan.Home.Band())));
  }

  /**
   * Returns the first sequence of adjacent, idle, small DTables that is worth joining, or an empty
   * list.
   */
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
