package dev.tegula.compaction;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Leveling;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.ReadCredit;
import dev.tegula.spi.ReadWatcher;
import dev.tegula.spi.Run;
import dev.tegula.spi.Setting;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * WOKV's compaction strategy. When a level exceeds its limit, it compacts the node that overlaps
 * the fewest bytes of the next level relative to its own size. Each compaction thread is
 * responsible for a fixed set of levels, and helps with the others while its own need nothing.
 */
final class LeastRewrite implements CompactionStrategy, ReadWatcher {
  /**
   * The deepest level that a flush may write to. If a run went deeper, later overwrites of its keys
   * would need many compactions to reclaim its space.
   */
  private static final int DEEPEST_FLUSH = 2;

  /**
   * Prevents starvation. A node is compacted first once the writes made after it exceed this many
   * times the number of entries in the tree.
   */
  private static final int AGE_LIMIT = 8;

  private static final long MIN_ALLOWED_SEEKS = 100;

  private final Leveling leveling;
  private final AlignedOutputs aligned;
  private final ReadCredit seeks = new ReadCredit();
  private final long readCost;
  private final int threads;

  LeastRewrite(Settings settings, long readCost) {
    leveling = new Leveling(settings);
    aligned = new AlignedOutputs(settings.get(Shape.TABLE_SIZE));
    this.readCost = readCost;
    threads = settings.get(Shape.COMPACTION_THREADS);
  }

  /**
   * Returns the {@code read.cost} option of a strategy: the bytes of compaction that cost as much
   * as one wasted search.
   */
  static Setting<Long> readCost(String strategy) {
    return Setting.size(strategy + ".read.cost", 64, 0, 1 << 30);
  }

  @Override
  public Optional<Plan> next(Tree tree) {

    return leveling
        .mergeLightLevel0(tree)
        .or(
            () ->
                leveling.overfull(tree).stream()
                    .sorted(Comparator.comparing(level -> !isUnclaimed(tree, level)))
                    .flatMap(level -> compactLevel(tree, level).stream())
                    .findFirst())
        .or(() -> seekCompaction(tree))
        .or(() -> leveling.flatten(tree))
        .or(() -> leveling.join(tree));
  }

  /**
   * Returns the thread that compacts a level. Thread 0 has level 0, thread 1 has levels 1 and 2,
   * and so on. The last thread has all remaining levels.
   */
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
        .map(candidate -> pushDown(tree, level, candidate.node))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(plan -> plan);
  }

  private Optional<Plan> pushDown(Tree tree, int level, Node node) {
    return leveling.pushDown(tree, level, node).map(plan -> aligned.of(tree, plan, level + 1));
  }

  /**
   * Returns the bytes rewritten in the next level for each byte moved, which is the inverse of the
   * paper's ratio. A tombstone is credited with the size of the entry that it removes.
   */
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

  /** Returns the sequence number below which a node has passed {@link #AGE_LIMIT}. */
  private static long ageLimit(Tree tree) {
    long newest = tree.runs().mapToLong(Run::newestSequence).max().orElse(0);
    return newest - AGE_LIMIT * tree.runs().mapToLong(Run::entries).sum();
  }

  /**
   * Compacts a run that too many gets have searched in vain, like LevelDB's seek compaction.
   * Compacting any other node of the level would not help those gets.
   */
  private Optional<Plan> seekCompaction(Tree tree) {
    for (Run run : seeks.due(tree)) {
      int level = tree.levelOf(run).orElseThrow();
      Node node = tree.level(level).overlapping(run.span()).get(0);
      if (level == tree.depth() - 1 && node.runs().size() == 1) {
        seeks.spend(run); // No run is left below it, so gets no longer pass through it.
      } else if (isUnclaimed(tree, level)) {
        Optional<Plan> plan = pushDown(tree, level, node);
        if (plan.isPresent()) {
          seeks.spend(run);
          return plan.map(chosen -> chosen.because(Plan.Reason.READS));
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public void passedThrough(
      Run run, int gets) {} // searched() does this work, since the price depends on the tree.

  /**
   * Charges a wasted search to the first run that a get searched. The run is due for compaction
   * once its charges equal the bytes that merging it would write.
   */
  @Override
  public void searched(Tree tree, Read read) {
    Span key = new Span(read.key(), read.key());
    for (int level = 0; level < tree.depth() && readCost > 0 && !read.isScan(); level++) {
      for (Node node : tree.level(level).overlapping(key)) {
        long price = node.bytes() + leveling.overlap(tree, level + 1, node.span());
        seeks.add(
            node.runs().get(0),
            read.weight() * readCost,
            Math.max(MIN_ALLOWED_SEEKS * readCost, price));
        return;
      }
    }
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

  @Override
  public double debt(Tree tree) {
    return leveling.debt(tree);
  }
}
