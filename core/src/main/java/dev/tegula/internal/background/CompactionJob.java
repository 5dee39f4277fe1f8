package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.GarbageSampler;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.metrics.Events;
import dev.tegula.internal.table.FilterSummaries;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.LevelReader;
import dev.tegula.internal.version.Version;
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
record CompactionJob(Workshop shop, CheckedPlan checked, BlobConverter.@Nullable Rule conversion) {
  /** Returns the most that the plan should write. */
  long size() {
    Plan plan = checked.plan();
    if (plan instanceof Plan.Merge) {
      return plan.inputs().stream().mapToLong(Run::bytes).sum()
          + (conversion == null ? 0 : conversion.budget());
    }
    return plan instanceof Plan.Summarize ? FilterSummaries.sizeFor(plan.inputs()) : 0;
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
    try (PendingEdit change = shop.versions().begin()) {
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
      shop.versions().commit(change);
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
            .map(runs -> LevelReader.of(shop.versions().tables(runs)).cursor(Direction.FORWARD))
            .toList(),
        Direction.FORWARD);
  }

  private void merge(Plan.Merge plan, PendingEdit change, LongConsumer used) {
    Counters counters = shop.counters();
    LongConsumer counter =
        counters
            .writesOf(checked.isRelocation() ? Stats.Cause.RELOCATION : Stats.Cause.COMPACTION)
            .andThen(used);
    change.removedRuns.addAll(plan.inputs());
    if (conversion == null) {
      write(plan, change, counter, UnaryOperator.identity());
    } else {
      shop.readStates()
          .pinning(
              readState -> {
                Visibility visibility = shop.snapshots().over(readState.version());
                change.pack(
                    counter,
                    blobWriter ->
                        write(
                            plan,
                            change,
                            counter,
                            new BlobConverter(conversion, readState, visibility, blobWriter)));
                return true;
              });
    }
    for (CompactionOutputs.Product product : change.tables) {
      Run run = product.table().run();
      counters.routed.add(checked.routeOf(product.level(), run.span()), run.bytes());
    }
  }

  /** Other jobs move older versions about but never add any, so today's tree covers them all. */
  private void write(
      Plan.Merge plan, PendingEdit change, LongConsumer counter, UnaryOperator<Entry> convert) {
    Version version = shop.readStates().version();
    Visibility visibility = shop.snapshots().over(version);
    Set<Long> inputs = checked.inputIds();
    int top = checked.topLevel();
    ObsoleteEntryFilter entryFilter =
        new ObsoleteEntryFilter(
            visibility,
            tombstone ->
                version
                    .levels()
                    .anySpanning(
                        top,
                        tombstone.key,
                        tombstone.keyLength,
                        run ->
                            run.oldestSequence() < tombstone.sequence
                                && !inputs.contains(run.id())));
    change.write(
        new CompactionOutputs.Source(inputs(visibility), entryFilter, convert),
        plan.outputs(),
        counter,
        shop.background()::isClosing);
  }

  /** Runs a {@link Plan.Sample}, or says what it would find if there were no snapshots. */
  Waste sample(boolean withSnapshots) {
    Span span = Span.covering(checked.plan().inputs());
    return shop.readStates()
        .pinning(
            readState -> {
              Visibility actual = shop.snapshots().over(readState.version());
              Visibility visibility = withSnapshots ? actual : actual.withoutSnapshots();
              List<EntryCursor> levels = new ArrayList<>();
              readState.version().levels().addCursors(Direction.FORWARD, levels);
              return new Waste(
                  GarbageSampler.deadShare(inputs(visibility), span, visibility),
                  GarbageSampler.deadShare(
                      MergingCursor.of(levels, Direction.FORWARD), span, visibility));
            });
  }
}
