package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.compaction.Sampler;
import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.table.Summaries;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.tree.Layer;
import dev.tegula.internal.tree.Layers;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Waste;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/** Carries out one checked plan. Only it can drop its inputs, so it reads them with no pin. */
record Compaction(Workshop shop, CheckedPlan checked) {
  /** Returns the most that the plan should write. */
  long size() {
    Plan plan = checked.plan();
    if (plan instanceof Plan.Summarize) {
      return Summaries.sizeFor(plan.inputs());
    }
    return plan instanceof Plan.Merge ? plan.inputs().stream().mapToLong(Run::bytes).sum() : 0;
  }

  /** Runs and commits a plan that changes the tree, telling {@code used} of each write. */
  void run(LongConsumer used) {
    Plan plan = checked.plan();
    Counters counters = shop.counters();
    try (Change change = shop.catalog().begin()) {
      if (plan instanceof Plan.Move move) {
        change.move(move.inputs(), move.level());
      } else if (plan instanceof Plan.Merge merge) {
        merge(merge, change, used);
      } else {
        change.summarize(
            plan.inputs(),
            checked.topLevel(),
            counters.writesOf(Stats.Cause.COMPACTION).andThen(used));
      }
      shop.catalog().commit(change);
      counters.compactions.add(plan instanceof Plan.Merge ? 1 : 0);
    }
    Diagnostics.debug(
        "Compacted " + plan.inputs().size() + " runs, from level " + checked.topLevel() + ".");
  }

  private EntryCursor inputs() {
    Map<Integer, List<Run>> byLevel = new TreeMap<>();
    checked
        .inputs()
        .forEach(
            input ->
                byLevel
                    .computeIfAbsent(input.level(), level -> new ArrayList<>())
                    .add(input.run()));
    return MergingCursor.of(
        byLevel.values().stream()
            .map(runs -> Layer.of(shop.catalog().tables(runs)).cursor(Direction.FORWARD))
            .toList(),
        Direction.FORWARD);
  }

  private void merge(Plan.Merge plan, Change change, LongConsumer used) {
    Counters counters = shop.counters();
    change.goneRuns.addAll(plan.inputs());
    change.write(
        inputs(),
        sieve(),
        plan.outputs(),
        counters
            .writesOf(checked.isRelocation() ? Stats.Cause.RELOCATION : Stats.Cause.COMPACTION)
            .andThen(used),
        shop.background()::isClosing);
    for (Rewrite.Product product : change.tables) {
      Run run = product.table().run();
      counters.routed.add(checked.routeOf(product.level(), run.span()), run.bytes());
    }
  }

  /** Other jobs move older versions about but never add any, so today's tree covers them all. */
  private Sieve sieve() {
    Layers layers = shop.views().stored().layers();
    Set<Long> inputs = checked.inputIds();
    int top = checked.topLevel();
    return new Sieve(
        shop.snapshots().sequences(),
        tombstone ->
            layers.anySpanning(
                top,
                tombstone.key,
                tombstone.keyLength,
                run -> run.oldestSequence() < tombstone.sequence && !inputs.contains(run.id())));
  }

  /** Runs a {@link Plan.Sample}. */
  Waste sample() {
    Span span = Span.covering(checked.plan().inputs());
    long[] snapshots = shop.snapshots().sequences();
    double own = Sampler.deadShare(inputs(), span, snapshots);
    return shop.views()
        .pinning(
            view -> {
              List<EntryCursor> levels = new ArrayList<>();
              view.stored().layers().addCursors(Direction.FORWARD, levels);
              return new Waste(
                  own,
                  Sampler.deadShare(MergingCursor.of(levels, Direction.FORWARD), span, snapshots));
            });
  }
}
