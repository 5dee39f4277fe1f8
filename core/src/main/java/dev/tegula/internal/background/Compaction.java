package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.compaction.Sampler;
import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.MergingCursor;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Events;
import dev.tegula.internal.table.Summaries;
import dev.tegula.internal.threads.Diagnostics;
import dev.tegula.internal.tree.Layer;
import dev.tegula.internal.view.Stored;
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
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one checked plan. Only it can drop its inputs, so it reads them with no pin.
 *
 * @param conversion how a merge should move values, if it should
 */
record Compaction(Workshop shop, CheckedPlan checked, Conversion.@Nullable Rule conversion) {
  /** Returns the most that the plan should write. */
  long size() {
    Plan plan = checked.plan();
    if (plan instanceof Plan.Merge) {
      return plan.inputs().stream().mapToLong(Run::bytes).sum()
          + (conversion == null ? 0 : conversion.budget());
    }
    return plan instanceof Plan.Summarize ? Summaries.sizeFor(plan.inputs()) : 0;
  }

  /** Runs and commits a plan that changes the tree, telling {@code used} of each write. */
  void run(LongConsumer used) {
    int inputs = checked.inputs().size();
    Events.compaction(shop.background().location(), checked.topLevel(), inputs, () -> commit(used));
    Diagnostics.debug("Compacted " + inputs + " runs, from level " + checked.topLevel() + ".");
  }

  private long commit(LongConsumer used) {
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
      return plan instanceof Plan.Merge ? change.bytes() : 0;
    }
  }

  private EntryCursor inputs(Visibility visibility) {
    Map<Integer, List<Run>> byLevel = new TreeMap<>();
    checked.inputs().stream()
        .filter(input -> !visibility.erases(input.run()))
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
    LongConsumer counter =
        counters
            .writesOf(checked.isRelocation() ? Stats.Cause.RELOCATION : Stats.Cause.COMPACTION)
            .andThen(used);
    change.goneRuns.addAll(plan.inputs());
    if (conversion == null) {
      write(plan, change, counter, UnaryOperator.identity());
    } else {
      shop.views()
          .pinning(
              view -> {
                Visibility visibility = shop.snapshots().over(view.stored());
                change.pack(
                    counter,
                    packer ->
                        write(
                            plan,
                            change,
                            counter,
                            new Conversion(conversion, view, visibility, packer)));
                return true;
              });
    }
    for (Rewrite.Product product : change.tables) {
      Run run = product.table().run();
      counters.routed.add(checked.routeOf(product.level(), run.span()), run.bytes());
    }
  }

  /** Other jobs move older versions about but never add any, so today's tree covers them all. */
  private void write(
      Plan.Merge plan, Change change, LongConsumer counter, UnaryOperator<Entry> convert) {
    Stored stored = shop.views().stored();
    Visibility visibility = shop.snapshots().over(stored);
    Set<Long> inputs = checked.inputIds();
    int top = checked.topLevel();
    Sieve sieve =
        new Sieve(
            visibility,
            tombstone ->
                stored
                    .layers()
                    .anySpanning(
                        top,
                        tombstone.key,
                        tombstone.keyLength,
                        run ->
                            run.oldestSequence() < tombstone.sequence
                                && !inputs.contains(run.id())));
    change.write(
        new Rewrite.Source(inputs(visibility), sieve, convert),
        plan.outputs(),
        counter,
        shop.background()::isClosing);
  }

  /** Runs a {@link Plan.Sample}, or says what it would find if there were no snapshots. */
  Waste sample(boolean withSnapshots) {
    Span span = Span.covering(checked.plan().inputs());
    return shop.views()
        .pinning(
            view -> {
              Visibility actual = shop.snapshots().over(view.stored());
              Visibility visibility = withSnapshots ? actual : actual.withoutSnapshots();
              List<EntryCursor> levels = new ArrayList<>();
              view.stored().layers().addCursors(Direction.FORWARD, levels);
              return new Waste(
                  Sampler.deadShare(inputs(visibility), span, visibility),
                  Sampler.deadShare(MergingCursor.of(levels, Direction.FORWARD), span, visibility));
            });
  }
}
