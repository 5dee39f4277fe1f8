package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.spi.Tree;

/**
 * Properties of a {@link Placement}. A placement also serves as a zone's <em>lifetime class</em>,
 * like a write lifetime hint in ZenFS: files of one class share zones, since they tend to be
 * deleted together.
 */
final class Placements {
  private Placements() {}

  /**
   * Returns whether such a file is written as {@link Frame}s. WAL and manifest files are, since
   * they flush many small writes.
   */
  static boolean isFramed(Placement placement) {
    return placement instanceof Placement.Log || placement instanceof Placement.Manifest;
  }

  /**
   * Orders placements by expected lifetime: WAL and manifest files, then tables by level, then blob
   * files.
   */
  static int rank(Placement placement) {
    if (placement instanceof Placement.Table table) {
      return table.level();
    }
    return isFramed(placement) ? -Tree.MAX_DEPTH : Tree.MAX_DEPTH;
  }

  /** Returns what a file adds to its zone's age in {@link CleaningPolicy#COST_BENEFIT}. */
  static int age(Placement placement) {
    return placement instanceof Placement.Table table ? table.level() : 1;
  }

  /**
   * Returns the placement for a closed file. A WAL segment that outlives its memtable is a blob
   * file, so framed files go with those.
   */
  static Placement whenClosed(Placement placement) {
    return isFramed(placement) ? new Placement.Values() : placement;
  }

  /** Returns whether the placement asks for a zone for one file alone, as a DTable's does. */
  static boolean isGroup(Placement lifetime) {
    return lifetime instanceof Placement.Table table && table.group() != 0;
  }

  /** Returns a placement without its group. */
  static Placement kind(Placement placement) {
    return placement instanceof Placement.Table table
        ? new Placement.Table(table.level())
        : placement;
  }
}
