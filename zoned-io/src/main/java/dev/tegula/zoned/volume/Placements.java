package dev.tegula.zoned.volume;

import dev.tegula.spi.Placement;
import dev.tegula.spi.Tree;

/** What follows from a {@link Placement}. Files of one placement share zones, as a lane. */
final class Placements {
  private Placements() {}

  /** Returns whether such a file is written in small flushed pieces, each a {@link Frame}. */
  static boolean isFramed(Placement placement) {
    return placement instanceof Placement.Log || placement instanceof Placement.Manifest;
  }

  /** Returns a number that is close for files of like lifetime. */
  static int rank(Placement placement) {
    if (placement instanceof Placement.Table table) {
      return table.level();
    }
    return isFramed(placement) ? -Tree.MAX_DEPTH : Tree.MAX_DEPTH;
  }

  /** Returns what the file adds to the age of its zone. */
  static int age(Placement placement) {
    return placement instanceof Placement.Table table ? table.level() : 1;
  }

  /** Returns where a closed file belongs. A segment that has outlived the log holds values. */
  static Placement whenClosed(Placement placement) {
    return isFramed(placement) ? new Placement.Values() : placement;
  }

  /** Returns whether a lane is that of one file alone. */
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
