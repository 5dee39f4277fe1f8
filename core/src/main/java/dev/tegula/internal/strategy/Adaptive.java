package dev.tegula.internal.strategy;

import com.google.common.primitives.Doubles;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Appends by default, and merges a key range once its garbage or its readers have paid for that.
 * There are no modes: each range drifts between tiered and leveled as its use changes.
 *
 * <p>In order of urgency, it empties level 0, makes room in full nodes, keeps garbage within its
 * allowance, keeps each level within its number of nodes, merges what is read, and joins tiny
 * tables.
 */
final class Adaptive implements CompactionStrategy, ReadWatcher {
  /** Writers wait when a node has this many times the runs of a full one. */
  private static final int STALL_FACTOR = 3;

  /** Writers are slowed from this many times the allowance of garbage. */
  private static final double SLOW_GARBAGE = 1.3;

  /**
   * Writers stall at this many times the allowance. Garbage that snapshots keep alive stops
   * counting once it has been merged.
   */
  private static final double STALL_GARBAGE = 2.5;

  private record Stack(int level, Node node) {}

  private final Leveling leveling;
  private final Tiering tiering;
  private final GarbagePicker garbage;
  private final ReadPicker reads;

  Adaptive(Settings settings) {
    leveling = new Leveling(settings);
    tiering = new Tiering(settings);
    garbage = new GarbagePicker(tiering, settings);
    reads = new ReadPicker(tiering, settings);
  }

  @Override
  public List<Plan.Output> flushOutputs(Tree tree, Span span, long bytes) {
    return !isLevel1Crowded(tree) && tiering.suitsLevel1(tree, span, bytes)
        ? tiering.outputs(tree, 1, span, bytes)
        : List.of();
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    List<Stack> full = fullStacks(tree);
    Optional<Plan> urgent =
        (isLevel1Crowded(tree) ? narrow(tree) : emptyLevel0(tree))
            .or(() -> first(full.stream().map(stack -> makeRoom(tree, stack))));
    // While a full node waits for its children, no optional plan starts, since that could delay it
    // further.
    return urgent.isPresent()
            || full.stream().anyMatch(stack -> !Tiering.isBusy(tree, stack.node.runs()))
        ? urgent
        : because(Plan.Reason.GARBAGE, garbage.pick(tree))
            .or(() -> narrow(tree))
            .or(() -> because(Plan.Reason.READS, reads.pick(tree)))
            .or(() -> leveling.join(tree));
  }

  private static Optional<Plan> because(Plan.Reason reason, Optional<Plan> plan) {
    return plan.map(chosen -> chosen.because(reason));
  }

  /**
   * Pieces of only a few keys may miss their nodes, and become nodes themselves. The next pieces
   * are then smaller still, so nothing more enters level 1 until it has been narrowed.
   */
  private boolean isLevel1Crowded(Tree tree) {
    return tree.level(1).nodes().size() > 2 * tiering.maxNodes(1);
  }

  /**
   * Level 0 holds the flushes that were too small to split, and any later ones that overlap them.
   */
  private Optional<Plan> emptyLevel0(Tree tree) {
    List<Node> nodes = tree.level(0).nodes();
    Function<Stream<Node>, Optional<Plan>> pushAny =
        due -> first(due.map(node -> tiering.pushDown(tree, 0, node)));
    return pushAny
        .apply(nodes.stream().filter(node -> tiering.suitsLevel1(tree, node.span(), node.bytes())))
        .or(() -> leveling.mergeLightLevel0(tree))
        .or(
            () ->
                pushAny.apply(nodes.stream().filter(node -> leveling.overfull(tree).contains(0))));
  }

  /** Returns the full nodes below level 0, those with the most runs first. */
  private List<Stack> fullStacks(Tree tree) {
    List<Stack> full = new ArrayList<>();
    for (int level = 1; level < tree.depth(); level++) {
      for (Node node : tree.level(level).stacks(tiering.maxRuns)) {
        full.add(new Stack(level, node));
      }
    }
    full.sort(Comparator.comparingInt(stack -> -stack.node.runs().size()));
    return full;
  }

  private Optional<Plan> makeRoom(Tree tree, Stack stack) {
    Optional<Subtree> subtree = tiering.subtree(tree, stack.level, stack.node);
    if (subtree.filter(garbage::isWorthMerging).isPresent()) {
      return because(Plan.Reason.GARBAGE, tiering.merge(tree, subtree.get()));
    }
    List<Run> small = tiering.smallRuns(stack.node);
    if (!small.isEmpty()) {
      return Tiering.mergeInPlace(tree, stack.level, small);
    }
    return subtree.filter(Subtree::isLeaf).isPresent()
        ? tiering.merge(tree, subtree.get())
        : tiering.pushDown(tree, stack.level, stack.node);
  }

  /** A level with too many nodes gives up the one that was written longest ago. */
  private Optional<Plan> narrow(Tree tree) {
    for (int level = 1; level < Math.min(tree.depth(), Tree.MAX_DEPTH - 1); level++) {
      List<Node> nodes = tree.level(level).nodes();
      if (nodes.size() > tiering.maxNodes(level) && !tree.isDraining(level)) {
        Node coldest =
            Collections.min(
                nodes, Comparator.comparingLong(node -> node.runs().get(0).newestSequence()));
        return tiering.pushDown(tree, level, coldest);
      }
    }
    return Optional.empty();
  }

  /** Takes old runs down until they are leaves, and leaves the rest to leveled compaction. */
  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    for (int level = 0; level < tree.bottom(); level++) {
      int from = level;
      List<Node> due =
          tree.level(level).nodes().stream()
              .filter(node -> node.runs().stream().anyMatch(horizon::covers))
              .toList();
      if (!due.isEmpty()) {
        return first(due.stream().map(node -> takeDown(tree, from, node)));
      }
    }
    return leveling.purge(tree, horizon);
  }

  private Optional<Plan> takeDown(Tree tree, int level, Node node) {
    Optional<Subtree> subtree = tiering.subtree(tree, level, node).filter(all -> !all.isLeaf());
    return subtree.isPresent()
        ? tiering.merge(tree, subtree.get())
        : tiering.pushDown(tree, level, node);
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree)
        || garbage.pressure(tree) >= STALL_GARBAGE
        || mostRuns(tree) >= STALL_FACTOR * tiering.maxRuns;
  }

  @Override
  public double debt(Tree tree) {
    double ofRuns = ((double) mostRuns(tree) / tiering.maxRuns - 1) / (STALL_FACTOR - 1);
    double ofGarbage = (garbage.pressure(tree) - SLOW_GARBAGE) / (STALL_GARBAGE - SLOW_GARBAGE);
    return Math.min(1, Doubles.max(leveling.debt(tree), ofRuns, ofGarbage));
  }

  private int mostRuns(Tree tree) {
    return fullStacks(tree).stream().findFirst().map(stack -> stack.node.runs().size()).orElse(0);
  }

  @Override
  public long largestPlan(Tree tree) {
    long largestNode =
        IntStream.range(1, tree.depth())
            .mapToObj(level -> tree.level(level).stacks(2))
            .flatMap(List::stream)
            .mapToLong(Node::bytes)
            .reduce(0, Math::max);
    long pushDown = tree.level(0).bytes() + largestNode + Tiering.mostPadding(tree);
    return Math.max(tiering.maxSubtree(tree), pushDown);
  }

  @Override
  public void searched(Tree tree, Read read) {
    reads.add(tree, read);
  }

  /** Does nothing, since {@link #searched} reports the same gets, with their keys. */
  @Override
  public void passedThrough(Run run, int gets) {}

  /** Unlike {@code flatMap}, this makes no plan after the first. */
  private static Optional<Plan> first(Stream<Optional<Plan>> plans) {
    return plans.filter(Optional::isPresent).findFirst().flatMap(plan -> plan);
  }
}
