package dev.tegula.internal.manifest;

import dev.tegula.spi.Level;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * All that the manifest says.
 *
 * @param storeId a random number that sets this store's logs apart from any other's
 * @param options the options that a store keeps from one open to the next
 * @param nextRun above the id of every run that was ever committed
 */
public record Contents(
    long storeId, Map<String, String> options, Progress progress, long nextRun, Tree tree) {
  public static Contents empty(long storeId) {
    return new Contents(storeId, Map.of(), new Progress(0, 1), 1, Tree.of(List.of()));
  }

  public Contents withOptions(Map<String, String> stored) {
    return new Contents(storeId, stored, progress, nextRun, tree);
  }

  /** Returns the contents after an edit. Levels that it does not touch are shared. */
  public Contents apply(Edit edit) {
    int depth = tree.depth();
    long next = nextRun;
    for (Edit.Placed placed : edit.added()) {
      depth = Math.max(depth, placed.level() + 1);
      next = Math.max(next, placed.run().id() + 1);
    }
    List<Level> levels = IntStream.range(0, depth).mapToObj(level -> apply(edit, level)).toList();
    return new Contents(
        storeId,
        options,
        edit.progress() == null ? progress : edit.progress(),
        next,
        Tree.of(levels));
  }

  private Level apply(Edit edit, int number) {
    Level level = tree.level(number);
    List<Run> runs = new ArrayList<>(level.runs());
    boolean changed =
        !edit.removed().isEmpty() && runs.removeIf(run -> edit.removed().contains(run.id()));
    for (Edit.Placed placed : edit.added()) {
      if (placed.level() == number) {
        changed |= runs.add(placed.run());
      }
    }
    return changed ? Level.of(runs) : level;
  }

  /** Returns every run, with its level. */
  public List<Edit.Placed> runs() {
    List<Edit.Placed> runs = new ArrayList<>();
    for (int level = 0; level < tree.depth(); level++) {
      for (Run run : tree.level(level).runs()) {
        runs.add(new Edit.Placed(level, run));
      }
    }
    return runs;
  }
}
