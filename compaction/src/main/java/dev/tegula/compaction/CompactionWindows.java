package dev.tegula.compaction;

import dev.tegula.spi.Tree;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses GearDB's compaction window of each level: its oldest zones, which are the next to be
 * rewritten. Compaction output goes to the newest zone, so the window rotates through the level
 * without any state.
 *
 * @param fraction the divisor of the window's size. At 4, a window has a quarter of its level's
 *     zones
 */
record CompactionWindows(int fraction) {
  /**
   * Returns the window of level 1 or deeper, in the order of compaction. A zone is skipped if it
   * would absorb less than half its proportional share of the level above, unless it is full and
   * has garbage to reclaim.
   */
  List<ZoneTables> of(Tree tree, int level) {
    List<ZoneTables> zones = ZoneTables.of(tree, level);
    double share = (double) tree.level(level - 1).bytes() / Math.max(1, tree.level(level).bytes());
    return zones.stream()
        .filter(
            zoneTables ->
                zoneTables.upperBytes() >= zoneTables.bytes() * share / 2
                    || (!zoneTables.isMostlyLive() && !zoneTables.isWriting()))
        .sorted(Comparator.comparing(ZoneTables::isWriting))
        .limit(Math.max(1, zones.size() / fraction))
        .toList();
  }
}
