package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Tree;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The LWC-tree's compaction strategy. When a level exceeds its limit, its largest DTable is the
 * victim. The victim is cut at the boundaries of its children, the overlapping DTables of the next
 * level, and each piece is appended to one child. The children are neither read nor rewritten.
 *
 * <p>A child that has no room is compacted first. It is pushed down in the same way or, in the last
 * level, merged and split. Only that merge brings all the versions of a key together, so it is
 * where garbage and tombstones are dropped.
 */
final class Lwc implements CompactionStrategy {
  /**
   * The last level may grow to this many times its limit, which keeps the upper levels small
   * relative to it.
   */
  private static final int LAST_LEVEL_SLACK = 3;

  /** A DTable of the last level is merged once its estimated garbage reaches this fraction. */
  private static final double GARBAGE_LIMIT = 0.4;

  private static final double NEARLY_FULL = 0.75;
  private static final long SEGMENT_PADDING = 4 << 10;

  private final Settings settings;
  private final Leveling leveling;
  private final boolean balances;
  private final DTableRanges ranges = new DTableRanges();
  private final DTableBalancer balancer = new DTableBalancer(ranges);
  private final OverwriteEstimator garbage = new OverwriteEstimator();
  private final FinalPassHorizon finalPass = new FinalPassHorizon();
  private @Nullable BandLimits bands;

  Lwc(Settings settings) {
    this.settings = settings;
    this.leveling = new Leveling(settings);
    this.balances = settings.get(LwcProvider.BALANCE);
  }

  private BandLimits bands(Tree tree) {
    if (bands == null) {
      bands = BandLimits.of(settings, tree.zoning());
    }
    return bands;
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    checkFinished(tree);
    for (int level : leveling.overfull(tree)) {
      Optional<Plan> plan =
          level == 0
              ? leveling
                  .mergeLightLevel0(tree)
                  .or(() -> fillsLevel1(tree) ? moveLevel0(tree) : pushLevel0(tree))
              : compactLevel(tree, level);
      if (plan.isPresent()) {
        return plan;
      }
    }
    return cleanLastLevel(tree);
  }

  private void checkFinished(Tree tree) {
    balancer.checkFinished(tree);
    garbage.checkFinished(tree);
  }

  private Optional<Plan> pushLevel0(Tree tree) {
    return push(tree, new DTable(0, Key.FIRST, tree.level(0).runs()));
  }

  /**
   * Returns whether level 0 alone would nearly fill level 1. Rewriting it into level 1 would then
   * be wasted, since it would be pushed down again at once.
   */
  private boolean fillsLevel1(Tree tree) {
    return tree.bottom() > 1 && tree.level(0).bytes() >= NEARLY_FULL * leveling.limit(1);
  }

  /** Empties level 1, and then makes the runs of level 0 its segments without rewriting them. */
  private Optional<Plan> moveLevel0(Tree tree) {
    List<Run> runs = tree.level(0).runs();
    Optional<DTable> inTheWay =
        ranges.of(tree, 1).stream().filter(table -> !table.isEmpty()).findFirst();
    if (inTheWay.isPresent()) {
      return push(tree, inTheWay.get());
    }
    return runs.stream().anyMatch(tree::isBusy)
        ? Optional.empty()
        : Optional.of(new Plan.Move(runs, 1));
  }

  private Optional<Plan> compactLevel(Tree tree, int level) {
    List<DTable> tables = ranges.of(tree, level);
    if (hasSlack(tree, level, tables)) {
      return Optional.empty();
    }
    return tables.stream()
        .filter(table -> !table.isEmpty() && !table.isBusy(tree))
        .sorted(Comparator.comparingLong(table -> -table.bytes()))
        // If the two largest must wait, a third would be too small to be worth compacting.
        .limit(2)
        .map(victim -> push(tree, victim))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(plan -> plan);
  }

  /**
   * Returns whether a level that is over its limit may grow further. The last level may reach
   * {@link #LAST_LEVEL_SLACK} times its limit. So may the level above it while overwrites are rare,
   * since compacting that level would then reclaim no space.
   */
  private boolean hasSlack(Tree tree, int level, List<DTable> tables) {
    double most = LAST_LEVEL_SLACK * leveling.limit(level);
    if (level == tree.bottom()) {
      return tables.stream().mapToDouble(table -> table.bytes() * (1 - garbage.share(table))).sum()
          < most;
    }
    return level > 1
        && level == tree.bottom() - 1
        && garbage.isRare(tree.level(level).runs())
        && tree.level(level).bytes() < most;
  }

  /**
   * Returns the plan that appends a DTable to its children, or a plan that first makes room in a
   * child.
   */
  private Optional<Plan> push(Tree tree, DTable victim) {
    int below = victim.level() + 1;
    List<DTable> children = ranges.overlapping(tree, below, victim.span());
    if (victim.isBusy(tree)) {
      return Optional.empty();
    }
    if (isClear(victim, children) && !wouldStayWhole(tree, victim)) {
      return Optional.of(new Plan.Move(victim.segments(), below));
    }
    long piece = victim.bytes() / children.size();
    for (DTable child : children) {
      if (!child.isBusy(tree) && !bands(tree).hasRoom(child, piece)) {
        Optional<Plan> first =
            below == tree.bottom() ? Optional.of(merge(tree, child)) : push(tree, child);
        if (first.isPresent()) {
          return first;
        }
      }
    }
    if (children.stream()
        .anyMatch(child -> child.isBusy(tree) || !bands(tree).hasRoom(child, piece))) {
      return Optional.empty();
    }
    if (balances && victim.level() > 0) {
      balancer.consider(tree, victim, children);
    }
    return Optional.of(
        new Plan.Merge(
            victim.segments(),
            IntStream.range(0, children.size())
                .mapToObj(n -> append(tree, children.get(n), n == 0))
                .toList()));
  }

  /**
   * Returns whether the victim can be moved down without a rewrite. It must overlap no data in its
   * children, and its own segments must need no merge.
   */
  private static boolean isClear(DTable victim, List<DTable> children) {
    boolean sorted = Level.of(victim.segments()).nodes().size() == victim.segments().size();
    return children.stream()
            .allMatch(child -> child.isEmpty() || !child.span().overlaps(victim.span()))
        && (sorted || (victim.level() > 0 && children.size() == 1));
  }

  /**
   * Returns whether moving the victim from level 1 without a rewrite would make it the only DTable
   * of level 2. That must be avoided: only the last level splits its DTables, so level 2 could then
   * never grow beyond one band.
   */
  private boolean wouldStayWhole(Tree tree, DTable victim) {
    return victim.level() == 1
        && tree.bottom() > 2
        && victim.bytes() > bands(tree).bytes() / 2
        && ranges.of(tree, 2).size() == 1;
  }

  private Plan.Output append(Tree tree, DTable child, boolean first) {
    Key from = first ? Key.FIRST : child.from();
    long band = bands(tree).bytes();
    return child.isEmpty()
        ? new Plan.Output(from, child.level(), Math.max(1, band / 2), new Plan.Home.Band())
        : new Plan.Output(
            from, child.level(), Long.MAX_VALUE, new Plan.Home.Append(child.newest()));
  }

  private Plan merge(Tree tree, DTable idle) {
    garbage.watch(idle);
    return bands(tree).divide(List.of(idle));
  }

  /**
   * Returns a plan for the last level that merges a DTable with too much garbage, or else joins
   * small DTables.
   */
  private Optional<Plan> cleanLastLevel(Tree tree) {
    List<DTable> tables = ranges.of(tree, tree.bottom());
    List<DTable> smallTables = bands(tree).smallTables(tree, tables);
    return tables.stream()
        .filter(table -> !table.isBusy(tree) && garbage.share(table) >= GARBAGE_LIMIT)
        .findFirst()
        .map(table -> merge(tree, table).because(Plan.Reason.GARBAGE))
        .or(
            () ->
                smallTables.size() < 2
                    ? Optional.empty()
                    : Optional.of(bands(tree).divide(smallTables)));
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    checkFinished(tree);
    if (tree.level(0).runs().stream().anyMatch(horizon::covers)) {
      return pushLevel0(tree);
    }
    for (int level = 1; level < tree.bottom(); level++) {
      for (DTable table : ranges.of(tree, level)) {
        if (table.segments().stream().anyMatch(horizon::covers)) {
          return push(tree, table);
        }
      }
    }
    Horizon last = finalPass.of(horizon, tree);
    return ranges.of(tree, tree.bottom()).stream()
        .filter(
            table ->
                table.segments().stream().anyMatch(last::mayShrink)
                    || table.segments().stream().filter(last::isUntried).count() > 1)
        .filter(table -> !table.isBusy(tree))
        .findFirst()
        .map(table -> merge(tree, table));
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree);
  }

  @Override
  public double debt(Tree tree) {
    return leveling.debt(tree);
  }

  /**
   * In the worst case all of level 0 is appended to the largest DTable, which is then pushed down
   * as one padded segment for each child.
   */
  @Override
  public long largestPlan(Tree tree) {
    int widest =
        IntStream.range(1, tree.depth())
            .map(level -> ranges.of(tree, level).size())
            .reduce(0, Math::max);
    return tree.level(0).bytes()
        + widest * SEGMENT_PADDING
        + IntStream.range(1, tree.depth())
            .mapToObj(level -> ranges.of(tree, level))
            .flatMap(List::stream)
            .mapToLong(DTable::bytes)
            .max()
            .orElse(0);
  }
}
