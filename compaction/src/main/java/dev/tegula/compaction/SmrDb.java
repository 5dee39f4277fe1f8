package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * SMRDB's compaction strategy: two levels of zone-sized tables, which may overlap within a level.
 * Level 0 is merged and added to level 1 without rewriting it. Wherever too many tables of level 1
 * overlap at one key, those tables are merged.
 */
final class SmrDb implements CompactionStrategy {
  private static final int TINY_TABLES_IN_ZONE = 16;

  private final Leveling leveling;
  private final int overlap;
  private final FinalPassHorizon finalPass = new FinalPassHorizon();

  SmrDb(Settings settings, int overlap) {
    this.leveling = new Leveling(settings);
    this.overlap = overlap;
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    List<Run> pile = tallest(tree, run -> true);
    List<Run> due =
        pile.size() > overlap
            ? withTinyTables(tree, pile)
            : leveling.overfull(tree).contains(0) ? tree.level(0).runs() : List.of();
    return leveling.mergeLightLevel0(tree).or(() -> step(tree, due)).or(() -> leveling.join(tree));
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    List<Run> pile = tallest(tree, horizon::covers);
    if (tree.level(0).runs().stream().anyMatch(horizon::covers)) {
      return step(tree, tree.level(0).runs());
    } else if (pile.size() > 1 || flatten(tree).isPresent()) {
      return step(tree, pile);
    }
    return step(
            tree,
            bottom(tree).runs().stream()
                .filter(finalPass.of(horizon, tree)::mayShrink)
                .limit(1)
                .toList())
        .or(() -> leveling.join(tree, horizon));
  }

  /** Returns the largest set of wanted runs in the last level that all overlap at one key. */
  private static List<Run> tallest(Tree tree, Predicate<Run> wanted) {
    List<Run> tallest = List.of();
    List<Run> pile = new ArrayList<>();
    for (Run run : bottom(tree).runs()) {
      if (wanted.test(run)) {
        pile.removeIf(earlier -> !earlier.span().overlaps(run.span()));
        pile.add(run);
        tallest = pile.size() > tallest.size() ? List.copyOf(pile) : tallest;
      }
    }
    return tallest;
  }

  /**
   * Adds the tiny tables that overlap a pile. Bulk loads of a few keys leave them, and they are too
   * narrow ever to form a pile of their own.
   */
  private static List<Run> withTinyTables(Tree tree, List<Run> pile) {
    Span span = Span.covering(pile);
    long tiny = tree.zoning().orElseThrow().zoneBytes() / TINY_TABLES_IN_ZONE;
    Stream<Run> others =
        bottom(tree).runs().stream()
            .filter(run -> run.bytes() <= tiny && run.span().overlaps(span) && !pile.contains(run))
            .limit(TINY_TABLES_IN_ZONE);
    return Stream.concat(pile.stream(), others).toList();
  }

  private static Level bottom(Tree tree) {
    return tree.level(tree.bottom());
  }

  /**
   * Moves intermediate levels, which another strategy may have left, into the last level. The
   * deepest goes first.
   */
  private static Optional<Plan> flatten(Tree tree) {
    for (int level = tree.bottom() - 1; level > 0; level--) {
      List<Run> runs = tree.level(level).runs();
      if (!runs.isEmpty()) {
        return Optional.of(new Plan.Move(runs, tree.bottom()));
      }
    }
    return Optional.empty();
  }

  /**
   * Returns a plan that merges the runs into the last level, once no intermediate level is left. It
   * sets no table size, since the engine ends a table where its zone ends.
   */
  private static Optional<Plan> step(Tree tree, List<Run> runs) {
    Plan.Output output = new Plan.Output(Key.FIRST, tree.bottom(), Long.MAX_VALUE);
    return flatten(tree)
        .or(() -> Optional.of(new Plan.Merge(runs, List.of(output))))
        .filter(plan -> !plan.inputs().isEmpty() && plan.inputs().stream().noneMatch(tree::isBusy));
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree);
  }

  @Override
  public long largestPlan(Tree tree) {
    return Math.max(tree.level(0).bytes(), (overlap + 2) * tree.zoning().orElseThrow().zoneBytes());
  }
}
