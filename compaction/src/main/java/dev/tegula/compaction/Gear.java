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
import java.util.function.Predicate;

/**
 * GearDB's policy. A level over its limit is pulled down by the oldest zone of the next, all of
 * whose tables are rewritten, so each step leaves a zone that can be reset with nothing to copy.
 *
 * <p>The paper instead pushes from level 0, which never starts, and then sticks on the first table
 * of a window that no new key touches.
 */
final class Gear implements CompactionStrategy {
  /** How far over its limit level 1 may be and still take more. Level 0 arrives all at once. */
  private static final double FIRST_BACKLOG = 3;

  /** The same for the levels below it. */
  private static final double BACKLOG = 1.25;

  /** The levels that a plan writes, for as long as one of its inputs is busy. */
  private record Claim(Run witness, int top, int bottom) {}

  private final Leveling leveling;
  private final Windows windows;
  private final long tableSize;
  private final int budgetZones;
  private final boolean passesDown;
  private final List<Claim> claims = new ArrayList<>();
  private final LastPass lastPass = new LastPass();

  Gear(Settings settings) {
    leveling = new Leveling(settings);
    windows = new Windows(settings.get(GearProvider.WINDOW));
    tableSize = settings.get(Shape.TABLE_SIZE);
    budgetZones = settings.get(GearProvider.BUDGET);
    passesDown = settings.get(GearProvider.PASS_DOWN);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    for (int level : leveling.overfull(tree)) {
      if (isFree(tree, level, level + 1) && !isBackedUp(tree, level + 1)) {
        Optional<Plan> plan = relieve(tree, level);
        if (plan.isPresent()) {
          return plan;
        }
      }
    }
    return isFree(tree, 0, Tree.MAX_DEPTH)
        ? leveling
            .flatten(tree)
            .or(() -> leveling.join(tree))
            .map(plan -> claim(plan, 0, Tree.MAX_DEPTH))
        : Optional.empty();
  }

  /** One plan at a time writes a level, so that it has one writing zone. */
  private boolean isFree(Tree tree, int top, int bottom) {
    claims.removeIf(claim -> !tree.isBusy(claim.witness));
    return claims.stream().noneMatch(claim -> claim.top <= bottom && top <= claim.bottom);
  }

  /**
   * A level gives up tables wherever they are, so one that a fast writer has swollen is left with
   * half-empty zones when it shrinks. So the level above waits for it.
   */
  private boolean isBackedUp(Tree tree, int level) {
    return tree.level(level).bytes()
        > (level == 1 ? FIRST_BACKLOG : BACKLOG) * leveling.limit(level);
  }

  private Plan claim(Plan plan, int top, int bottom) {
    claims.add(new Claim(plan.inputs().get(0), top, bottom));
    return plan;
  }

  private Optional<Plan> relieve(Tree tree, int level) {
    if (level == 0 && !isSequential(tree)) {
      return Optional.of(gear(tree, 0, drainLevel0(tree)));
    }
    Level below = tree.level(level + 1);
    List<Tract> tracts = Tract.of(tree, level);
    for (Tract tract : tracts) {
      if (!tract.isWriting() && tract.isClearOf(below)) {
        return Optional.of(
            claim(
                tract.isWhole()
                    ? new Plan.Move(tract.runs(), level + 1)
                    : sink(tree, level, tract).plan(),
                level,
                level + 1));
      }
    }
    if (level == 0) {
      return Optional.empty(); // Its zone will go down whole, once it is full.
    }
    return Optional.of(
        gear(
            tree,
            level,
            below.nodes().isEmpty()
                ? sink(tree, level, tracts.get(0))
                : pull(tree, level, windows.of(tree, level + 1).get(0), any -> true)));
  }

  /** Returns whether level 0 overlaps neither itself nor level 1, and so costs reads nothing. */
  private static boolean isSequential(Tree tree) {
    return Tract.isClear(tree.level(0).nodes(), tree.level(1));
  }

  /** The window of level 1 is all that level 0 touches, and the rest of each such full zone. */
  private Cascade drainLevel0(Tree tree) {
    Span span = Span.covering(tree.level(0).runs());
    Set<Node> lower = new LinkedHashSet<>(tree.level(1).overlapping(span));
    RangeSet<Key> reach = TreeRangeSet.create(List.of(Cascade.keys(span)));
    lower.forEach(node -> reach.add(Cascade.keys(node.span())));
    for (Tract tract : Tract.of(tree, 1)) {
      if (!tract.isWriting() && tract.nodes().stream().anyMatch(lower::contains)) {
        lower.addAll(tract.nodes());
        reach.addAll(tract.reach());
      }
    }
    Cascade cascade = new Cascade(tree, tableSize, 0, tree.level(0).nodes());
    cascade.descend(reach, List.copyOf(lower));
    return cascade;
  }

  /** Rewrites a tract into the gaps of the next level. */
  private Cascade sink(Tree tree, int level, Tract tract) {
    Cascade cascade = new Cascade(tree, tableSize, level, tract.nodes());
    RangeSet<Key> gaps = Cascade.gaps(tree.level(level + 1));
    RangeSet<Key> reach = TreeRangeSet.create();
    tract
        .nodes()
        .forEach(node -> reach.add(requireNonNull(gaps.rangeContaining(node.span().first()))));
    cascade.descend(reach, List.of());
    return cascade;
  }

  /** Drains a tract of the next level, with as much of this one in its reach as half the budget. */
  private Cascade pull(Tree tree, int level, Tract tract, Predicate<Node> wanted) {
    List<Node> upper = new ArrayList<>();
    long room = budget(tree) / 2;
    for (Node node : tree.level(level).nodes()) {
      if (wanted.test(node)
          && tract.reach().intersects(Cascade.keys(node.span()))
          && (upper.isEmpty() || node.bytes() <= room)) {
        upper.add(node);
        room -= node.bytes();
      }
    }
    Cascade cascade = new Cascade(tree, tableSize, level, upper);
    cascade.descend(tract.reach(), tract.nodes());
    return cascade;
  }

  /** Lets a cascade run on down, for as long as it would leave a level over its limit. */
  private Plan gear(Tree tree, int top, Cascade cascade) {
    double arriving = cascade.upperBytes();
    for (int level = top + 1;
        passesDown
            && arriving > 0
            && cascade.bottom() == level
            && isFree(tree, level + 1, level + 1);
        level++) {
      double excess = tree.level(level).bytes() + arriving - leveling.limit(level);
      arriving = excess > 0 ? cascade.divide(windows.of(tree, level + 1), excess, budget(tree)) : 0;
    }
    return claim(cascade.plan(), top, cascade.bottom());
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
        return Optional.of(claim(lower(tree, level, old).plan(), level, level + 1));
      }
    }
    Horizon last = lastPass.of(horizon, tree);
    return Tract.of(tree, bottom).stream()
        .filter(
            tract ->
                tract.runs().size() > tract.nodes().size()
                    || tract.runs().stream().anyMatch(last::mayShrink))
        .findFirst()
        .map(tract -> pull(tree, bottom - 1, tract, none -> false).plan())
        .or(() -> leveling.join(tree, horizon))
        .map(plan -> claim(plan, bottom, bottom));
  }

  /** Takes at least the first key of the first such node down a level. */
  private Cascade lower(Tree tree, int level, Predicate<Node> wanted) {
    if (level == 0) {
      return drainLevel0(tree);
    }
    Node first = tree.level(level).nodes().stream().filter(wanted).findFirst().orElseThrow();
    return Tract.of(tree, level + 1).stream()
        .filter(tract -> tract.reach().contains(first.span().first()))
        .findFirst()
        .map(tract -> pull(tree, level, tract, wanted))
        .orElseGet(
            () ->
                sink(
                    tree,
                    level,
                    Tract.of(tree, level).stream()
                        .filter(tract -> tract.nodes().contains(first))
                        .findFirst()
                        .orElseThrow()));
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree) && !isSequential(tree);
  }

  @Override
  public long largestPlan(Tree tree) {
    long all = tree.bytes();
    return Math.max(Math.min(all, budget(tree)), tree.level(0).bytes() + tree.level(1).bytes());
  }
}
