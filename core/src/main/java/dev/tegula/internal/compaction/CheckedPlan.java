package dev.tegula.internal.compaction;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.Stats;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A plan that is safe to run on the tree it was made for, beside whatever else is running.
 *
 * @param inputs the plan's runs, with the levels that they are in
 */
public record CheckedPlan(Plan plan, List<VersionEdit.Placed> inputs) {
  /**
   * Checks a plan.
   *
   * @throws IllegalArgumentException saying which rule it breaks
   */
  public static CheckedPlan of(Plan plan, Tree tree) {
    checkArgument(!plan.inputs().isEmpty(), "The plan has no inputs.");
    CheckedPlan checked =
        new CheckedPlan(plan, plan.inputs().stream().map(run -> locate(run, tree)).toList());
    Set<Long> ids = checked.inputIds();
    checkArgument(ids.size() == plan.inputs().size(), "The plan names a run twice.");
    for (Run host : plan.hosts()) {
      locate(host, tree);
      checkArgument(
          !tree.isBusy(host) && !ids.contains(host.id()),
          "Run %s cannot be appended to, since it is busy or an input.",
          host.id());
    }
    boolean moves = plan instanceof Plan.Move || plan instanceof Plan.Merge;
    checkArgument(
        moves || checked.inputs.stream().allMatch(input -> input.level() == checked.topLevel()),
        "The runs of a Summarize or Sample plan must all be in one level.");
    List<Plan.Output> outputs = moves ? outputs(plan) : List.of();
    for (VersionEdit.Placed input : checked.inputs) {
      checkArgument(!tree.isBusy(input.run()), "Run %s is busy.", input.run().id());
      checkArgument(
          !(plan instanceof Plan.Move move && move.level() == input.level()),
          "Run %s would move to the level where it is already.",
          input.run().id());
      for (int i = 0; i < outputs.size(); i++) {
        Key end = i + 1 < outputs.size() ? outputs.get(i + 1).from() : null;
        Range range = new Range(outputs.get(i).from(), end);
        if (range.meets(input.run().span())) {
          checkDescent(input, range, outputs.get(i).level(), tree, ids);
        }
      }
    }
    return checked;
  }

  /**
   * Returns the deepest level, down to {@code wanted}, where new writes overlap no run in that
   * level or above it. If there is none, it returns 0.
   */
  public static int landing(Tree tree, Span span, int wanted) {
    int limit = Math.min(wanted, Tree.MAX_DEPTH - 1);
    int level = 0;
    while (level <= limit && tree.level(level).overlapping(span).isEmpty()) {
      level++;
    }
    return Math.max(0, level - 1);
  }

  /**
   * Like {@link #landing}, but the writes may enter the first level that they overlap, as the
   * newest run of a node.
   */
  public static int landingOnNode(Tree tree, Span span, int wanted) {
    int level = 0;
    while (level < wanted && tree.level(level).overlapping(span).isEmpty()) {
      level++;
    }
    return level;
  }

  public Set<Long> inputIds() {
    return inputs.stream().map(input -> input.run().id()).collect(Collectors.toUnmodifiableSet());
  }

  /** Returns the shallowest level that the plan reads. */
  public int topLevel() {
    return inputs.stream().mapToInt(VersionEdit.Placed::level).min().orElseThrow();
  }

  /** Returns whether it only copies runs within a level, none of them overlapping another. */
  public boolean isRelocation() {
    int top = topLevel();
    return inputs.stream().allMatch(input -> input.level() == top)
        && Level.of(plan.inputs()).nodes().size() == inputs.size()
        && plan.inputs().stream().allMatch(run -> levelAt(run.span().first()) == top);
  }

  private int levelAt(Key key) {
    return outputs(plan).stream()
        .filter(output -> !key.isBefore(output.from()))
        .reduce((earlier, later) -> later)
        .orElseThrow()
        .level();
  }

  /** Returns the route by which an output of this plan reached its level, for statistics. */
  public Stats.Route routeOf(int level, Span span) {
    int descent = level - topLevel();
    if (descent < 2) {
      return descent == 0 ? Stats.Route.KEPT : Stats.Route.NEXT;
    }
    return inputs.stream()
            .anyMatch(input -> input.level() == level && input.run().span().overlaps(span))
        ? Stats.Route.PASSED
        : Stats.Route.DUMPED;
  }

  private static VersionEdit.Placed locate(Run run, Tree tree) {
    OptionalInt level = tree.levelOf(run);
    checkArgument(level.isPresent(), "Run %s is not in the tree.", run.id());
    return new VersionEdit.Placed(level.getAsInt(), run);
  }

  private static List<Plan.Output> outputs(Plan plan) {
    return checked(
        plan instanceof Plan.Move move
            ? List.of(new Plan.Output(Key.FIRST, move.level(), Long.MAX_VALUE))
            : ((Plan.Merge) plan).outputs());
  }

  /** Returns outputs, or throws if they do not divide the key space. */
  static List<Plan.Output> checked(List<Plan.Output> outputs) {
    checkArgument(
        !outputs.isEmpty() && outputs.get(0).from().equals(Key.FIRST),
        "The outputs do not start at the first key.");
    for (int i = 0; i < outputs.size(); i++) {
      Plan.Output output = outputs.get(i);
      checkArgument(
          i == 0 || outputs.get(i - 1).from().isBefore(output.from()),
          "The outputs are out of order.");
      checkArgument(
          0 <= output.level() && output.level() < Tree.MAX_DEPTH,
          "There is no level %s.",
          output.level());
      checkArgument(output.runBytes() > 0, "The run size of an output must be positive.");
    }
    return outputs;
  }

  /**
   * Checks that part of an input can go down to a level. It may pass only other inputs of the plan,
   * and newer runs in its own level.
   */
  private static void checkDescent(
      VersionEdit.Placed input, Range range, int target, Tree tree, Set<Long> ids) {
    Run run = input.run();
    checkArgument(target >= input.level(), "Run %s would rise to level %s.", run.id(), target);
    for (int level = input.level(); level < target; level++) {
      for (Node node : tree.level(level).overlapping(run.span())) {
        for (Run other : node.runs()) {
          boolean passed =
              !ids.contains(other.id())
                  && other.span().overlaps(run.span())
                  && range.meets(other.span());
          boolean newer = level == input.level() && other.oldestSequence() > run.newestSequence();
          checkArgument(
              !passed || newer,
              "Run %s would sink below run %s, which may be older.",
              run.id(),
              other.id());
        }
      }
    }
  }

  private record Range(Key from, @Nullable Key to) {
    boolean meets(Span span) {
      return !span.last().isBefore(from) && (to == null || span.first().isBefore(to));
    }
  }
}
