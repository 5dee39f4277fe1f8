package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * WOKV's policy. A level over its limit gives up the node that rewrites the least of the next level
 * for each byte that it moves, and each compaction thread owns its levels.
 */
final class LeastRewrite implements CompactionStrategy, ReadWatcher {
  /** Deeper than this, a flushed run would make a later overwrite of its keys costly to reclaim. */
  private static final int DEEPEST_FLUSH = 2;

  /** A node goes first once this many times the tree's entries have been written since it was. */
  private static final int AGE_LIMIT = 8;

  private final Leveling leveling;
  private final SeekCompactionTracker seeks;
  private final int threads;

  LeastRewrite(Settings settings, long readCost) {
    leveling = new Leveling(settings);
    seeks = new SeekCompactionTracker(readCost);
    threads = settings.get(Shape.COMPACTION_THREADS);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    return leveling.overfull(tree).stream()
        .filter(level -> isUnclaimed(tree, level))
        .flatMap(level -> compactLevel(tree, level).stream())
        .findFirst()
        .or(() -> seekCompaction(tree))
        .or(() -> leveling.flatten(tree))
        .or(() -> leveling.join(tree));
  }

  /** Thread 0 owns level 0, each later one the next two levels, and the last all the rest. */
  private int owner(int level) {
    return Math.min((level + 1) / 2, threads - 1);
  }

  private boolean isUnclaimed(Tree tree, int level) {
    return IntStream.range(0, tree.depth())
        .noneMatch(other -> owner(other) == owner(level) && tree.isDraining(other));
  }

  private Optional<Plan> compactLevel(Tree tree, int level) {
    record Candidate(Node node, double cost) {}
    long tooOld = ageLimit(tree);
    return tree.level(level).nodes().stream()
        .map(
            node ->
                new Candidate(
                    node,
                    node.runs().get(0).newestSequence() < tooOld ? 0 : cost(tree, level, node)))
        .sorted(Comparator.comparingDouble(Candidate::cost))
        .map(candidate -> leveling.pushDown(tree, level, candidate.node))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(plan -> plan);
  }

  /** The inverse of the paper's ratio, with each tombstone counted as the entry that it removes. */
  private double cost(Tree tree, int level, Node node) {
    long overlap = 0;
    long entriesBelow = 0;
    for (Node below : tree.level(level + 1).overlapping(node.span())) {
      overlap += below.bytes();
      entriesBelow += below.runs().stream().mapToLong(Run::entries).sum();
    }
    long tombstones = node.runs().stream().mapToLong(Run::tombstones).sum();
    double removed =
        (double) overlap * Math.min(tombstones, entriesBelow) / Math.max(entriesBelow, 1);
    return overlap / (node.bytes() + removed);
  }

  /** Returns the sequence number before which a node has waited long enough. */
  private static long ageLimit(Tree tree) {
    long newest = tree.runs().mapToLong(Run::newestSequence).max().orElse(0);
    return newest - AGE_LIMIT * tree.runs().mapToLong(Run::entries).sum();
  }

  /** Compacts the very run that gets pass through, or they would go on passing through it. */
  private Optional<Plan> seekCompaction(Tree tree) {
    for (Run run : seeks.overdue(tree)) {
      int level = tree.levelOf(run).orElseThrow();
      Node node = tree.level(level).overlapping(run.span()).get(0);
      if (level == tree.depth() - 1 && node.runs().size() == 1) {
        seeks.forget(run); // What gets went on to has gone since.
      } else if (isUnclaimed(tree, level)) {
        Optional<Plan> plan = leveling.pushDown(tree, level, node);
        if (plan.isPresent()) {
          seeks.forget(run);
          return plan;
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public void passedThrough(Run run, int gets) {
    seeks.add(run, gets);
  }

  @Override
  public int levelFor(Tree tree, Span span) {
    int level = 0;
    while (level < DEEPEST_FLUSH && leveling.fits(tree, level + 1, span)) {
      level++;
    }
    return level;
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    return leveling.purge(tree, horizon);
  }

  @Override
  public boolean stalls(Tree tree) {
    return leveling.stalls(tree);
  }
}
