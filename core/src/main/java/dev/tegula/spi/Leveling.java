package dev.tegula.spi;

import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The building blocks of leveled compaction, as in LevelDB. Each level has a size limit that grows
 * with depth, and a level over its limit merges a node with those it overlaps in the next. The
 * strategy only has to choose the node. An instance serves one store, and one thread at a time.
 */
public final class Leveling {
  /** Writers wait when level 0 holds this many times its trigger. */
  private static final int STALL_FACTOR = 3;

  /** Writers are slowed once level 0 holds this many times its trigger. */
  private static final double SLOW_FACTOR = 1.5;

  /** A run should overlap at most this many tables of the next level, to bound its own merge. */
  private static final int MAX_OVERLAP_TABLES = 10;

  /** Level 0 is light if merging it into level 1 would rewrite this many times its size. */
  private static final int LIGHT = 4;

  /** The newest runs of level 0 are merged in any case if they fill less than 1/TINY of a table. */
  private static final int TINY = 64;

  /**
   * The end of a zone may cut a merged run into pieces that count as several flushes. Level 0 is
   * then merged again, but only so often.
   */
  private static final int MAX_MERGES = 2;

  private final long tableSize;
  private final long levelBase;
  private final int growth;
  private final int trigger;
  private final SmallTableMerger smallTables;

  /**
   * The newest write of level 0 when it was last merged into itself, and how often it has been
   * since.
   */
  private long mergedUpTo = -1;

  private int merges;

  /** Creates an instance for a tree of the {@link Shape} that the settings give. */
  public Leveling(Settings settings) {
    tableSize = settings.get(Shape.TABLE_SIZE);
    levelBase = settings.get(Shape.LEVEL_BASE);
    growth = settings.get(Shape.LEVEL_GROWTH);
    trigger = settings.get(Shape.LEVEL0_TRIGGER);
    smallTables = new SmallTableMerger(tableSize, MAX_OVERLAP_TABLES * tableSize);
  }

  /** Returns the levels that are over their limits, the furthest over first. */
  public List<Integer> overfull(Tree tree) {
    double[] pressures =
        IntStream.range(0, tree.depth()).mapToDouble(level -> pressure(tree, level)).toArray();
    return IntStream.range(0, tree.depth())
        .filter(level -> pressures[level] >= 1)
        .boxed()
        .sorted(Comparator.comparingDouble(level -> -pressures[level]))
        .toList();
  }

  /** Returns whether level 0 holds three times its trigger. */
  public boolean stalls(Tree tree) {
    return pressure(tree, 0) >= STALL_FACTOR;
  }

  /** Returns a {@linkplain CompactionStrategy#debt debt} that rises as level 0 nears a stall. */
  public double debt(Tree tree) {
    return Doubles.constrainToRange(
        (pressure(tree, 0) - SLOW_FACTOR) / (STALL_FACTOR - SLOW_FACTOR), 0, 1);
  }

  /** Returns how full a level is, 1 being its limit. Runs already leaving it do not count. */
  private double pressure(Tree tree, int level) {
    if (level == 0) {
      return (double) flushes(tree.level(0)).size() / trigger;
    }
    return (tree.level(level).bytes() - tree.busyBytes(level)) / limit(level);
  }

  /** Returns the size limit of level 1 or a deeper one. */
  public double limit(int level) {
    return levelBase * Math.pow(growth, level - 1);
  }

  /**
   * Groups runs by flush, oldest first. A flush that crosses zones leaves several runs, whose
   * sequence numbers interleave.
   */
  private static List<List<Run>> flushes(Level level) {
    List<List<Run>> flushes = new ArrayList<>();
    long newest = -1;
    for (Run run :
        level.runs().stream().sorted(Comparator.comparingLong(Run::oldestSequence)).toList()) {
      if (run.oldestSequence() > newest) {
        flushes.add(new ArrayList<>());
      }
      flushes.get(flushes.size() - 1).add(run);
      newest = Math.max(newest, run.newestSequence());
    }
    return flushes;
  }

  /**
   * Returns a plan that merges the newest runs of level 0 into one that stays there, if the level
   * has reached its trigger with few bytes. Ask for this before any other plan, or a few small
   * flushes may rewrite all of level 1. The strategy must return the plan that it gets, since the
   * same one is offered at most twice.
   */
  public Optional<Plan> mergeLightLevel0(Tree tree) {
    Level level = tree.level(0);
    List<List<Run>> flushes = flushes(level);
    long newest = level.runs().stream().mapToLong(Run::newestSequence).reduce(0, Math::max);
    if (trigger == 1
        || flushes.size() < trigger
        || (newest == mergedUpTo && merges == MAX_MERGES)
        || level.runs().stream().anyMatch(tree::isBusy)) {
      return Optional.empty();
    }

    // Enough to get under the trigger, and then any older flush that is not much larger than those.
    List<Run> inputs = new ArrayList<>();
    for (int i = flushes.size() - 1;
        i >= trigger - 2 || (i >= 0 && bytes(flushes.get(i)) <= 2 * bytes(inputs));
        i--) {
      inputs.addAll(flushes.get(i));
    }
    if (!isLight(tree) && bytes(inputs) >= tableSize / TINY) {
      return Optional.empty();
    }
    merges = newest == mergedUpTo ? merges + 1 : 1;
    mergedUpTo = newest;
    return Optional.of(
        new Plan.Merge(inputs, List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE))));
  }

  private boolean isLight(Tree tree) {
    Level level = tree.level(0);
    long below = overlap(tree, 1, Span.covering(level.runs()));
    return level.bytes() < Math.min(levelBase, below) / LIGHT;
  }

  private static long bytes(List<Run> runs) {
    return runs.stream().mapToLong(Run::bytes).sum();
  }

  /** Returns the size of the nodes in a level that a span overlaps. */
  public long overlap(Tree tree, int level, Span span) {
    return tree.level(level).overlapping(span).stream().mapToLong(Node::bytes).sum();
  }

  /** Returns whether a span overlaps nothing in a level and at most ten tables' bytes below. */
  public boolean fits(Tree tree, int level, Span span) {
    return tree.level(level).overlapping(span).isEmpty()
        && overlap(tree, level + 1, span) <= MAX_OVERLAP_TABLES * tableSize;
  }

  /** Returns the plan that takes a node to the next level, unless it would touch a busy run. */
  public Optional<Plan> pushDown(Tree tree, int level, Node node) {
    List<Run> below = runs(tree.level(level + 1).overlapping(node.span()));
    List<Run> inputs =
        new ArrayList<>(below.isEmpty() ? node.runs() : widen(tree, level, node, below));
    inputs.addAll(below);
    if (inputs.stream().anyMatch(tree::isBusy)) {
      return Optional.empty();
    }
    return Optional.of(
        inputs.size() == 1 && fits(tree, level + 1, node.span())
            ? new Plan.Move(inputs, level + 1)
            : merge(tree, inputs, level + 1));
  }

  /** Returns a plan that merges overlapping runs below level 0, left by another strategy. */
  public Optional<Plan> flatten(Tree tree) {
    for (int level = 1; level < tree.depth(); level++) {
      for (Node stack : tree.level(level).stacks(2)) {
        if (stack.runs().stream().noneMatch(tree::isBusy)) {
          return Optional.of(merge(tree, stack.runs(), level));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Returns a plan that merges several small adjacent nodes into one table, so that they do not
   * pile up. The strategy must return the plan that it gets, since the same one is not offered
   * again.
   */
  public Optional<Plan> join(Tree tree) {
    return joinIn(tree, level -> true);
  }

  /** Returns a plan as {@link #join(Tree)} does, considering only the levels that pass a test. */
  public Optional<Plan> joinIn(Tree tree, IntPredicate levels) {
    return smallTables.next(tree, levels);
  }

  /** Returns a plan that ends a full compaction by merging even two small last-level nodes. */
  public Optional<Plan> join(Tree tree, Horizon horizon) {
    return smallTables.purge(tree, horizon);
  }

  /** Returns the next step of a full compaction, as {@link CompactionStrategy#purge} asks. */
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    int bottom = tree.bottom();
    for (int level = 0; level < bottom; level++) {
      List<Node> due = nodes(tree, level, node -> node.runs().stream().anyMatch(horizon::covers));
      if (!due.isEmpty()) {
        int from = level;
        return due.stream().flatMap(node -> pushDown(tree, from, node).stream()).findFirst();
      }
    }
    return nodes(tree, bottom, node -> needsMerging(node, horizon)).stream()
        .filter(node -> node.runs().stream().noneMatch(tree::isBusy))
        .findFirst()
        .map(node -> merge(tree, node.runs(), bottom))
        .or(() -> join(tree, horizon));
  }

  /** A run that has been merged, and the later writes on top of it, are left alone. */
  private static boolean needsMerging(Node node, Horizon horizon) {
    List<Run> runs = node.runs();
    return runs.size() == 1
        ? horizon.mayShrink(runs.get(0))
        : runs.stream().anyMatch(horizon::isUntried)
            || runs.stream().filter(horizon::covers).count() > 1;
  }

  /** Expands the inputs to the node's neighbours, if that adds no input in the next level. */
  private static List<Run> widen(Tree tree, int level, Node node, List<Run> below) {
    Span span = Span.covering(below).union(node.span());
    List<Run> wider = runs(tree.level(level).overlapping(span));
    boolean free =
        wider.stream().noneMatch(tree::isBusy)
            && runs(tree.level(level + 1).overlapping(Span.covering(wider))).size() == below.size();
    return free ? wider : node.runs();
  }

  private Plan merge(Tree tree, List<Run> inputs, int level) {
    List<Plan.Output> outputs = new ArrayList<>();
    outputs.add(new Plan.Output(Key.FIRST, level, tableSize));
    long overlap = 0;
    for (Node below : tree.level(level + 1).overlapping(Span.covering(inputs))) {
      if (overlap > MAX_OVERLAP_TABLES * tableSize) {
        outputs.add(new Plan.Output(below.span().first(), level, tableSize));
        overlap = 0;
      }
      overlap += below.bytes();
    }
    return new Plan.Merge(inputs, outputs);
  }

  private static List<Node> nodes(Tree tree, int level, Predicate<Node> wanted) {
    return tree.level(level).nodes().stream().filter(wanted).toList();
  }

  private static List<Run> runs(List<Node> nodes) {
    return nodes.stream().flatMap(node -> node.runs().stream()).toList();
  }
}
