package dev.tegula.internal.compaction;

import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.table.FilterSummaries;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.LevelReader;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.TreeReader;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Waste;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Carries out checked plans, on any number of threads. A plan's inputs are busy, so no other job
 * can delete them, and they are read without a pin.
 */
public record CompactionRunner(
    VersionSet versions,
    ReadStates readStates,
    Snapshots snapshots,
    Counters counters,
    BooleanSupplier cancelled) {
  /** Returns the most that a compaction should write. */
  static long outputSize(CompactionPicker.Choice choice) {
    Plan plan = choice.checked().plan();
    if (plan instanceof Plan.Merge) {
      return plan.inputs().stream().mapToLong(Run::bytes).sum()
          + (choice.conversion() == null ? 0 : choice.conversion().budget());
    }
    return plan instanceof Plan.Summarize ? FilterSummaries.sizeFor(plan.inputs()) : 0;
  }

  /** Runs and commits a plan that changes the tree, telling {@code used} the size of each write. */
  void run(CompactionPicker.Choice choice, LongConsumer used) {
    int inputs = choice.checked().inputs().size();
    int level = choice.checked().topLevel();
    counters.events.compaction(level, inputs, () -> commit(choice, used));
    Diagnostics.debug("Compacted " + inputs + " runs, from level " + level + ".");
  }

  private long commit(CompactionPicker.Choice choice, LongConsumer used) {
    CheckedPlan checked = choice.checked();
    Plan plan = checked.plan();
    try (PendingEdit edit = versions.begin()) {
      if (plan instanceof Plan.Move move) {
        edit.move(move.inputs(), move.level());
      } else if (plan instanceof Plan.Merge) {
        merge(checked, choice.conversion(), edit, used);
      } else {
        edit.summarize(
            plan.inputs(),
            checked.topLevel(),
            counters.writesOf(Stats.Cause.COMPACTION).andThen(used));
      }
      versions.commit(edit);
      counters.compactions.add(plan instanceof Plan.Merge ? 1 : 0);
      return plan instanceof Plan.Merge ? edit.bytes() : 0;
    }
  }

  private void merge(
      CheckedPlan checked,
      BlobConverter.@Nullable Rule conversion,
      PendingEdit edit,
      LongConsumer used) {
    Stats.Cause cause = checked.isRelocation() ? Stats.Cause.RELOCATION : Stats.Cause.COMPACTION;
    LongConsumer written = counters.writesOf(cause).andThen(used);
    edit.removedRuns.addAll(checked.plan().inputs());
    if (conversion == null) {
      writeTables(checked, edit, written, UnaryOperator.identity());
    } else {
      readStates.whilePinned(
          state -> {
            Visibility visibility = snapshots.over(state.version());
            Function<BlobFileWriter, BlobConverter> converter =
                blobs -> new BlobConverter(conversion, state, visibility, blobs);
            edit.addBlobFile(
                written, blobs -> writeTables(checked, edit, written, converter.apply(blobs)));
          });
    }
    for (PendingEdit.NewTable added : edit.tables) {
      Run run = added.table().run();
      counters.routed.add(checked.routeOf(added.level(), run.span()), run.bytes());
    }
  }

  private void writeTables(
      CheckedPlan checked, PendingEdit edit, LongConsumer written, UnaryOperator<Entry> convert) {
    // No job adds older entries, so this version has everything that a tombstone could hide.
    Version version = versions.current();
    Visibility visibility = snapshots.over(version);
    Set<Long> inputs = checked.inputIds();
    int top = checked.topLevel();
    TreeReader tables = version.tables();
    Predicate<Entry> hidesOthers =
        tombstone ->
            tables.anySpanning(
                top,
                tombstone.key,
                tombstone.keyLength,
                run -> run.oldestSequence() < tombstone.sequence && !inputs.contains(run.id()));
    try (EntryCursor cursor = inputs(checked, visibility)) {
      new CompactionOutputs(
              cursor, new ObsoleteEntryFilter(visibility, hidesOthers), convert, cancelled)
          .write(((Plan.Merge) checked.plan()).outputs(), edit, written);
    }
  }

  /** Returns a cursor over the inputs, without those that a range tombstone hides entirely. */
  private EntryCursor inputs(CheckedPlan checked, Visibility visibility) {
    Map<Integer, List<Run>> byLevel = new TreeMap<>();
    for (VersionEdit.Placed input : checked.inputs()) {
      if (!visibility.erases(input.run())) {
        byLevel.computeIfAbsent(input.level(), level -> new ArrayList<>()).add(input.run());
      }
    }
    return MergingCursor.of(
        byLevel.values().stream()
            .map(runs -> LevelReader.of(versions.tables(runs)).cursor(Direction.FORWARD))
            .toList(),
        Direction.FORWARD);
  }

  /** Runs a {@link Plan.Sample}, and reports what it found. */
  void sample(CheckedPlan checked, CompactionPicker picker) {
    long sequence = versions.current().flushed();
    Waste now = measure(checked, UnaryOperator.identity());
    Waste later = snapshots.count() == 0 ? now : measure(checked, Visibility::withoutSnapshots);
    picker.sampled((Plan.Sample) checked.plan(), sequence, now, later);
  }

  private Waste measure(CheckedPlan checked, UnaryOperator<Visibility> adjust) {
    Span span = Span.covering(checked.plan().inputs());
    return readStates.pinning(
        state -> {
          Visibility visibility = adjust.apply(snapshots.over(state.version()));
          List<EntryCursor> levels = new ArrayList<>();
          state.version().tables().addCursors(Direction.FORWARD, levels);
          try (EntryCursor own = inputs(checked, visibility);
              EntryCursor all = MergingCursor.of(levels, Direction.FORWARD)) {
            return new Waste(
                GarbageSampler.deadShare(own, span, visibility),
                GarbageSampler.deadShare(all, span, visibility));
          }
        });
  }
}
