package dev.tegula.compaction;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * GearDB's compaction strategy. When a level exceeds its limit, the oldest zone of the next level
 * is merged with the keys above it. All of that zone's tables are rewritten, so it can be reset
 * without zone cleaning.
 *
 * <p>The paper instead drives every gear compaction from level 0, and merges only the tables of a
 * compaction window that new keys overlap. Done that way, the deeper levels never grow enough to
 * take part, and one table that no new key overlaps stops its window for good.
 */
final class Gear implements CompactionStrategy {
  /**
   * Level 1 accepts compactions until it is this many times its limit. The factor is large because
   * all of level 0 arrives at once.
   */
  private static final double FIRST_BACKLOG = 3;

  /** Deeper levels accept compactions until they are this many times their limit. */
  private static final double BACKLOG = 1.25;

  /** The levels that a running plan writes. The reservation lasts while {@code input} is busy. */
  private record LevelReservation(Run input, int top, int bottom) {}

  private final Leveling leveling;
  private final CompactionWindows windows;
  private final long tableSize;
  private final int budgetZones;
  private final boolean passesDown;
  private final List<LevelReservation> reservations = new ArrayList<>();
  private final FinalPassHorizon finalPass = new FinalPassHorizon();

  Gear(Settings settings) {
    leveling = new Leveling(settings);
    windows = new CompactionWindows(settings.get(GearProvider.WINDOW));
    tableSize = settings.get(Shape.TABLE_SIZE);
    budgetZones = settings.get(GearProvider.BUDGET);
    passesDown = settings.get(GearProvider.PASS_DOWN);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    Optional<Plan> light =
        isFree(tree, 0, 0) && !isSequential(tree)
            ? leveling.mergeLightLevel0(tree)
            : Optional.empty();
    if (light.isPresent()) {
      return light.map(plan -> reserve(plan, 0, 0));
    }
    for (int level : leveling.overfull(tree)) {
      if (isFree(tree, level, level + 1) && !isBackedUp(tree, level + 1)) {
        Optional<Plan> plan = compactLevel(tree, level);
        if (plan.isPresent()) {
          return plan;
        }
      }
    }
    IntPredicate free = level -> isFree(tree, level, level);
    return leveling
        .flatten(tree)
        .filter(plan -> free.test(levelOf(tree, plan)))
        .or(() -> leveling.joinIn(tree, free))
        .map(plan -> reserve(plan, levelOf(tree, plan), levelOf(tree, plan)));
  }

  /** Returns the level of a plan that stays within one. */
  private static int levelOf(Tree tree, Plan plan) {
    return tree.levelOf(plan.inputs().get(0)).orElseThrow();
  }

  /**
   * Returns whether no running plan writes these levels. Only one may, so that a level fills one
   * zone at a time.
   */
  private boolean isFree(Tree tree, int top, int bottom) {
    reservations.removeIf(held -> !tree.isBusy(held.input));
    return reservations.stream().noneMatch(held -> held.top <= bottom && top <= held.bottom);
  }

  /**
   * Returns whether a level is too far over its limit to accept more. Tables leave a level from any
   * of its zones, so a level that grew under heavy writes would be left with half-empty zones when
   * it shrank.
   */
  private boolean isBackedUp(Tree tree, int level) {
    return tree.level(level).bytes()
        > (level == 1 ? FIRST_BACKLOG : BACKLOG) * leveling.limit(level);
  }

  private Plan reserve(Plan plan, int top, int bottom) {
    reservations.add(new LevelReservation(plan.inputs().get(0), top, bottom));
    return plan;
  }

  private Optional<Plan> compactLevel(Tree tree, int level) {
    if (level == 0 && !isSequential(tree)) {
      return Optional.of(gear(tree, 0, drainLevel0(tree)));
    }
    Level below = tree.level(level + 1);
    List<ZoneTables> zones = ZoneTables.of(tree, level);
    for (ZoneTables zoneTables : zones) {
      if (!zoneTables.isWriting() && zoneTables.isClearOf(below)) {
        return Optional.of(
            reserve(
                zoneTables.isMostlyLive()
                    ? new Plan.Move(zoneTables.runs(), level + 1)
                    : dump(tree, level, zoneTables).plan(),
                level,
                level + 1));
      }
    }
    if (level == 0) {
      return Optional.empty(); // Wait until level 0's zone is full, and then move it whole.
    }
    return Optional.of(
        gear(
            tree,
            level,
            below.nodes().isEmpty()
                ? dump(tree, level, zones.get(0))
                : pull(tree, level, windows.of(tree, level + 1).get(0), any -> true)));
  }

  /**
   * Returns whether the tables of level 0 overlap neither each other nor level 1, as in a
   * sequential load. They then do not slow reads.
   */
  private static boolean isSequential(Tree tree) {
    return ZoneTables.isClear(tree.level(0).nodes(), tree.level(1));
  }

  /**
   * Merges all of level 0 into level 1. The inputs from level 1 are the tables that overlap level
   * 0, and all other tables in the same full zones.
   */
  private GearPlanBuilder drainLevel0(Tree tree) {
    Span span = Span.covering(tree.level(0).runs());
    Set<Node> lower = new LinkedHashSet<>(tree.level(1).overlapping(span));
    RangeSet<Key> keyRanges = TreeRangeSet.create(List.of(GearPlanBuilder.keys(span)));
    lower.forEach(node -> keyRanges.add(GearPlanBuilder.keys(node.span())));
    for (ZoneTables zoneTables : ZoneTables.of(tree, 1)) {
      if (!zoneTables.isWriting() && zoneTables.nodes().stream().anyMatch(lower::contains)) {
        lower.addAll(zoneTables.nodes());
        keyRanges.addAll(zoneTables.keyRanges());
      }
    }
    GearPlanBuilder builder = new GearPlanBuilder(tree, tableSize, 0, tree.level(0).nodes());
    builder.descend(keyRanges, List.copyOf(lower));
    return builder;
  }

  /**
   * Rewrites one zone's tables into the gaps of the next level. They must overlap nothing there.
   */
  private GearPlanBuilder dump(Tree tree, int level, ZoneTables zoneTables) {
    GearPlanBuilder builder = new GearPlanBuilder(tree, tableSize, level, zoneTables.nodes());
    RangeSet<Key> gaps = GearPlanBuilder.gaps(tree.level(level + 1));
    RangeSet<Key> keyRanges = TreeRangeSet.create();
    zoneTables
        .nodes()
        .forEach(node -> keyRanges.add(requireNonNull(gaps.rangeContaining(node.span().first()))));
    builder.descend(keyRanges, List.of());
    return builder;
  }

  /**
   * Merges one zone's tables, which are in {@code level + 1}, with the wanted nodes of {@code
   * level} that overlap their key ranges. Those nodes are limited to half the budget, but at least
   * one is taken.
   */
  private GearPlanBuilder pull(
      Tree tree, int level, ZoneTables zoneTables, Predicate<Node> wanted) {
    List<Node> upper = new ArrayList<>();
    long room = budget(tree) / 2;
    for (Node node : tree.level(level).nodes()) {
      if (wanted.test(node)
          && zoneTables.keyRanges().intersects(GearPlanBuilder.keys(node.span()))
          && (upper.isEmpty() || node.bytes() <= room)) {
        upper.add(node);
        room -= node.bytes();
      }
    }
    GearPlanBuilder builder = new GearPlanBuilder(tree, tableSize, level, upper);
    builder.descend(zoneTables.keyRanges(), zoneTables.nodes());
    return builder;
  }

  /**
   * Completes a plan, extending it downwards for as long as its output would put a level over its
   * limit.
   */
  private Plan gear(Tree tree, int top, GearPlanBuilder builder) {
    double arriving = builder.upperBytes();
    for (int level = top + 1;
        passesDown
            && arriving > 0
            && builder.bottom() == level
            && isFree(tree, level + 1, level + 1);
        level++) {
      double excess = tree.level(level).bytes() + arriving - leveling.limit(level);
      arriving = excess > 0 ? builder.divide(windows.of(tree, level + 1), excess, budget(tree)) : 0;
    }
    return reserve(builder.plan(), top, builder.bottom());
  }

  private long budget(Tree tree) {
    return budgetZones * tree.zoning().orElseThrow().zoneBytes();
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    if (!isFree(tree, 0, Tree.MAX_DEPTH)) {
      return Optional.empty();
    }
    int bottom = tree.bottom();
    Predicate<Node> old = node -> node.runs().stream().anyMatch(horizon::covers);
    for (int level = 0; level < bottom; level++) {
      if (tree.level(level).nodes().stream().anyMatch(old)) {
        return Optional.of(reserve(lower(tree, level, old).plan(), level, level + 1));
      }
    }
    Horizon last = finalPass.of(horizon, tree);
    return ZoneTables.of(tree, bottom).stream()
        .filter(
            zoneTables ->
                zoneTables.runs().size() > zoneTables.nodes().size()
                    || zoneTables.runs().stream().anyMatch(last::mayShrink))
        .findFirst()
        .map(zoneTables -> pull(tree, bottom - 1, zoneTables, none -> false).plan())
        .or(() -> leveling.join(tree, horizon))
        .map(plan -> reserve(plan, bottom, bottom));
  }

  /** Moves the first wanted node down one level: all of it, or at least its first key. */
  private GearPlanBuilder lower(Tree tree, int level, Predicate<Node> wanted) {
    if (level == 0) {
      return drainLevel0(tree);
    }
    Node first = tree.level(level).nodes().stream().filter(wanted).findFirst().orElseThrow();
    return ZoneTables.of(tree, level + 1).stream()
        .filter(zoneTables -> zoneTables.keyRanges().contains(first.span().first()))
        .findFirst()
        .map(zoneTables -> pull(tree, level, zoneTables, wanted))
        .orElseGet(
            () ->
                dump(
                    tree,
                    level,
                    ZoneTables.of(tree, level).stream()
                        .filter(zoneTables -> zoneTables.nodes().contains(first))
                        .findFirst()
                        .orElseThrow()));
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree) && !isSequential(tree);
  }

  @Override
  public long largestPlan(Tree tree) {
    return Math.max(budget(tree), tree.level(0).bytes() + tree.level(1).bytes());
  }
}
