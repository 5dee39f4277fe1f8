package dev.tegula.spi;

import java.util.List;
import java.util.Set;

/**
 * An immutable picture of the store's runs. Flushes arrive in level 0, and of two versions of a key
 * the newer is never in the deeper level.
 */
public final class Tree {
  /** The number of levels that a tree can have. */
  public static final int MAX_DEPTH = 64;

  private final List<Level> levels;
  private final Set<Long> busy;

  private Tree(List<Level> levels, Set<Long> busy) {
    this.levels = levels;
    this.busy = busy;
  }

  /** Returns the tree of these levels, from level 0 down, with nothing busy. */
  public static Tree of(List<Level> levels) {
    int depth = levels.size();
    while (depth > 0 && levels.get(depth - 1).runs().isEmpty()) {
      depth--;
    }
    return new Tree(List.copyOf(levels.subList(0, depth)), Set.of());
  }

  /** Returns this tree with exactly the runs of these ids busy. */
  public Tree withBusy(Set<Long> runIds) {
    return new Tree(levels, Set.copyOf(runIds));
  }

  /** Returns the number of levels down to the deepest that holds a run. */
  public int depth() {
    return levels.size();
  }

  /** Returns a level. Those from {@link #depth} on are empty. */
  public Level level(int number) {
    return number < levels.size() ? levels.get(number) : Level.EMPTY;
  }

  /** Returns whether a running plan has the run as an input. */
  public boolean isBusy(Run run) {
    return busy.contains(run.id());
  }
}
