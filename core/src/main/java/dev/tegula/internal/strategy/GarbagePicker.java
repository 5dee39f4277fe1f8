package dev.tegula.internal.strategy;

import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Keeps a tiered tree's garbage within its allowance, by merging the subtree that frees the most
 * for each byte written. Key ranges then take turns, and each is merged at about twice the mean
 * garbage.
 */
final class GarbagePicker {
  private record Candidate(int level, Node node, long deadBytes) {}

  private final Tiering tiering;
  private final double allowance;

  /** Less garbage than this is left alone, however small the tree. */
  private final long negligible;

  /** The least allowance for slowing writers. One flush can double the garbage of a small tree. */
  private final long tolerable;

  GarbagePicker(Tiering tiering, Settings settings) {
    this.tiering = tiering;
    this.allowance = settings.get(AdaptiveProvider.SPACE) / 100.0;
    this.negligible = settings.get(Shape.LEVEL_BASE) / 8;
    this.tolerable = settings.get(Shape.LEVEL_BASE) / 2;
  }

  /**
   * Returns the tree's garbage as a multiple of its allowance, for slowing and stalling writers.
   */
  double pressure(Tree tree) {
    return overAllowance(tree, tolerable);
  }

  private double overAllowance(Tree tree, long leastAllowance) {
    long dead =
        IntStream.range(0, tree.depth())
            .mapToLong(level -> tree.level(level).obsoletedBytes())
            .sum();
    return dead / Math.max(1.0 + leastAllowance, allowance * (tree.bytes() - dead));
  }

  /** Returns whether a subtree has more than its share of garbage. */
  boolean isWorthMerging(Subtree subtree) {
    return subtree.gain() >= allowance;
  }

  /**
   * Returns a plan if the tree is over its allowance. Garbage that only a huge merge could free is
   * first pushed down, to where subtrees are smaller.
   */
  Optional<Plan> pick(Tree tree) {
    if (overAllowance(tree, negligible) < 1) {
      return Optional.empty();
    }
    List<Subtree> small = new ArrayList<>();
    List<Candidate> huge = new ArrayList<>();
    for (int level = 0; level < tree.depth(); level++) {
      for (Node node : tree.level(level).nodes()) {
        long dead = node.runs().stream().mapToLong(Run::obsoletedBytes).sum();
        if (dead > 0) {
          Candidate candidate = new Candidate(level, node, dead);
          tiering.subtree(tree, level, node).ifPresentOrElse(small::add, () -> huge.add(candidate));
        }
      }
    }
    Optional<Subtree> best =
        small.stream().filter(this::isWorthMerging).max(Comparator.comparingDouble(Subtree::gain));
    return best.isPresent()
        ? merge(tree, small, best.get().gain())
        : huge.stream()
            .max(Comparator.comparingLong(Candidate::deadBytes))
            .flatMap(most -> tiering.pushDown(tree, most.level, most.node));
  }

  /** While the best subtree is busy, another is merged beside it only if it is nearly as good. */
  private Optional<Plan> merge(Tree tree, List<Subtree> subtrees, double bestGain) {
    return subtrees.stream()
        .filter(subtree -> isWorthMerging(subtree) && subtree.gain() >= 0.8 * bestGain)
        .sorted(Comparator.comparingDouble(subtree -> -subtree.gain()))
        .map(subtree -> tiering.merge(tree, subtree))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(plan -> plan);
  }
}
