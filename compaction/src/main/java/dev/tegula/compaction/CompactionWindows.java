package dev.tegula.compaction;

import dev.tegula.spi.Tree;
import java.util.Comparator;
import java.util.List;

/**
 * The compaction window of each level: the oldest of its zones, which are the next to be drained.
 * What a drain writes is youngest, so the window rotates through the level with no state to keep.
 *
 * @param fraction a window has one in this many of its level's zones
 */
record CompactionWindows(int fraction) {
  /**
   * Returns the window of a level below the first, in turn. A zone is passed over if it would take
   * in less than half its share of the level above, unless it has dead space to give back.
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
