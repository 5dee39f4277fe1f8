package dev.tegula.internal.leveled;

import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Key;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Settings;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Keeps each level under a limit that grows with depth. The level furthest over its limit gives up
 * one node, taken in turn across the key space, which is merged with the nodes that it overlaps in
 * the next level.
 */
final class Leveled implements CompactionStrategy {
  /** Writers wait when level 0 holds this many times its trigger. */
  private static final int STALL_FACTOR = 3;

  /** A run should overlap at most this many tables of the next level, to bound its own merge. */
  private static final int MAX_OVERLAP_TABLES = 10;

  private final long tableSize;
  private final long levelBase;
  private final int growth;
  private final int trigger;

  /** For each level, the last key of the node that it gave up last. */
  private final Map<Integer, Key> turns = new HashMap<>();

  Leveled(Settings settings) {
    tableSize = settings.get(Shape.TABLE_SIZE);
    levelBase = settings.get(Shape.LEVEL_BASE);
    growth = settings.get(Shape.LEVEL_GROWTH);
    trigger = settings.get(Shape.LEVEL0_TRIGGER);
  }

  @Override
  public Optional<Plan> next(Tree tree) {
    return IntStream.range(0, tree.depth())
        .boxed()
        .filter(level -> pressure(tree, level) >= 1)
        .sorted(Comparator.comparingDouble(level -> -pressure(tree, level)))
        .flatMap(level -> takeTurn(tree, level).stream())
        .findFirst();
  }

  @Override
  public Optional<Plan> purge(Tree tree, Horizon horizon) {
    int bottom = Math.max(1, tree.depth() - 1);
    for (int level = 0; level < bottom; level++) {
      List<Node> due = nodes(tree, level, node -> node.runs().stream().anyMatch(horizon::covers));
      if (!due.isEmpty()) {
        int from = level;
        return due.stream().flatMap(node -> pushDown(tree, from, node).stream()).findFirst();
      }
    }
    return nodes(
            tree, bottom, node -> node.runs().size() > 1 || horizon.mayShrink(node.runs().get(0)))
        .stream()
        .filter(node -> node.runs().stream().noneMatch(tree::isBusy))
        .findFirst()
        .map(node -> merge(tree, node.runs(), bottom));
  }

  @Override
  public boolean stalls(Tree tree) {
    return pressure(tree, 0) >= STALL_FACTOR;
  }

  /** Returns how full a level is, 1 being its limit. Runs already leaving it do not count. */
  private double pressure(Tree tree, int level) {
    if (level == 0) {
      return (double) tree.level(0).runs().size() / trigger;
    }
    long leaving =
        tree.level(level).runs().stream().filter(tree::isBusy).mapToLong(Run::bytes).sum();
    return (tree.level(level).bytes() - leaving) / (levelBase * Math.pow(growth, level - 1));
  }

  private Optional<Plan> takeTurn(Tree tree, int level) {
    List<Node> nodes = tree.level(level).nodes();
    Key turn = turns.get(level);
    int passed = 0;
    while (turn != null
        && passed < nodes.size()
        && !turn.isBefore(nodes.get(passed).span().last())) {
      passed++;
    }
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get((passed + i) % nodes.size());
      Optional<Plan> plan = pushDown(tree, level, node);
      if (plan.isPresent()) {
        turns.put(level, node.span().last());
        return plan;
      }
    }
    return Optional.empty();
  }

  private Optional<Plan> pushDown(Tree tree, int level, Node node) {
    List<Run> below = runs(tree.level(level + 1).overlapping(node.span()));
    List<Run> inputs = new ArrayList<>(node.runs());
    if (!below.isEmpty()) {
      inputs = widen(tree, level, node, below);
      inputs.addAll(below);
    }
    if (inputs.stream().anyMatch(tree::isBusy)) {
      return Optional.empty();
    }
    long overlap = bytes(tree.level(level + 2).overlapping(node.span()));
    return Optional.of(
        inputs.size() == 1 && overlap <= MAX_OVERLAP_TABLES * tableSize
            ? new Plan.Move(inputs, level + 1)
            : merge(tree, inputs, level + 1));
  }

  /** Adds the node's neighbours that can go along without drawing in any more of the next level. */
  private static List<Run> widen(Tree tree, int level, Node node, List<Run> below) {
    Span span = Span.covering(below).union(node.span());
    List<Run> wider = runs(tree.level(level).overlapping(span));
    boolean free =
        wider.stream().noneMatch(tree::isBusy)
            && runs(tree.level(level + 1).overlapping(Span.covering(wider))).size() == below.size();
    return new ArrayList<>(free ? wider : node.runs());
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

  private static long bytes(List<Node> nodes) {
    return nodes.stream().mapToLong(Node::bytes).sum();
  }
}
