package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.StoreFullException;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.ObsoletedBytes;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Waste;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** Carries out compactions, on any number of threads. */
public record CompactionRunner(
    TreeVersions versions,
    ReadStates readStates,
    Snapshots snapshots,
    SpaceManager space,
    Counters counters,
    Subcompactions subcompactions,
    boolean estimatesGarbage) {
  /** Runs and commits a plan that changes the tree, telling {@code used} the size of each write. */
  void run(Compaction compaction, LongConsumer used, BooleanSupplier cancelled) {
    int inputs = compaction.checked().inputs().size();
    int level = compaction.checked().topLevel();
    counters.events.compaction(
        level, inputs, compaction.plan().reason(), () -> commit(compaction, used, cancelled));
    String reason = compaction.plan().reason().name().toLowerCase(Locale.ROOT);
    Diagnostics.debug(
        "Compacted " + inputs + " runs from level " + level + ", because of " + reason + ".");
  }

  /** Returns the size of the tables that it wrote. */
  private long commit(Compaction compaction, LongConsumer used, BooleanSupplier cancelled) {
    if (compaction.plan() instanceof Plan.Move move) {
      return commit(edit -> edit.move(move.inputs(), move.level()));
    }
    try {
      return compaction.plan() instanceof Plan.Merge
          ? merge(compaction, used, cancelled)
          : summarize(compaction.checked(), used);
    } catch (CorruptionException damage) {
      Diagnostics.log(
          ERROR,
          "A compaction found damage. It will quarantine any damaged input and merge the rest.",
          damage);
      // The damaged file may be one that the plan appends to.
      versions.tableFiles.endAppends(versions.nextRun());
      Compaction merge = compaction.asPlainMerge();
      return merge(merge, strongestCodec(merge), used, cancelled, MergeJob::mergeAroundDamage);
    }
  }

  private long commit(Consumer<PendingEdit> change) {
    try (PendingEdit edit = versions.begin()) {
      change.accept(edit);
      versions.commit(edit);
      return 0;
    }
  }

  private long summarize(CheckedPlan checked, LongConsumer used) {
    LongConsumer written = counters.writesOf(Stats.Cause.COMPACTION).andThen(used);
    return commit(edit -> edit.summarize(checked.plan().inputs(), checked.topLevel(), written));
  }

  /**
   * Runs a merge with the configured codec if there is room. A store may fit on its device only
   * because its tables are compressed. So after the option has changed to a weaker codec, the
   * outputs use it only while the spare space exceeds the size of the tree.
   */
  private long merge(Compaction compaction, LongConsumer used, BooleanSupplier cancelled) {
    Compression wanted = versions.tableFiles.factory.compression();
    Compression strongest = strongestCodec(compaction);
    if (wanted != strongest && isRoomy()) {
      try {
        return merge(
            compaction, wanted, used.andThen(bytes -> requireRoomy()), cancelled, MergeJob::merge);
      } catch (StoreFullException e) {
        Diagnostics.log(DEBUG, "A compaction keeps the compression of its inputs.", e);
      }
    }
    return merge(compaction, strongest, used, cancelled, MergeJob::merge);
  }

  private Compression strongestCodec(Compaction compaction) {
    return compaction.plan().inputs().stream()
        .flatMap(run -> Compression.of(RunNotes.of(run).compression()).stream())
        .reduce(
            versions.tableFiles.factory.compression(),
            BinaryOperator.maxBy(Comparator.naturalOrder()));
  }

  private boolean isRoomy() {
    return space.spare() > versions.current().tree().bytes();
  }

  private void requireRoomy() {
    if (!isRoomy()) {
      throw space.noRoomFor("tables with weaker compression.");
    }
  }

  private interface Method {
    void run(MergeJob job, Version version, Visibility visibility);
  }

  private long merge(
      Compaction compaction,
      Compression codec,
      LongConsumer used,
      BooleanSupplier cancelled,
      Method method) {
    CheckedPlan checked = compaction.checked();
    Stats.Cause cause = checked.isRelocation() ? Stats.Cause.RELOCATION : Stats.Cause.COMPACTION;
    try (PendingEdit edit = versions.begin()) {
      edit.compression = codec;
      MergeJob job =
          new MergeJob(
              versions,
              readStates,
              snapshots,
              subcompactions,
              compaction,
              edit,
              counters.writesOf(cause).andThen(used),
              cancelled);
      Consumer<Version> work = version -> method.run(job, version, snapshots.over(version));
      if (compaction.conversion() != null || compaction.dropsReplaced()) {
        readStates.whilePinned(state -> work.accept(state.version()));
      } else {
        work.accept(versions.current());
      }
      if (estimatesGarbage) {
        readStates.whilePinned(state -> ObsoletedBytes.estimate(edit, state.version()));
      }
      versions.commit(edit);
      counters.compactions.increment();
      counters.compacted.add(compaction.plan().reason(), edit.bytes());
      for (PendingEdit.NewTable added : edit.tables) {
        Run run = added.table().run();
        counters.routed.add(checked.routeOf(added.level(), run.span()), run.bytes());
      }
      return edit.bytes();
    }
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
          Version version = state.version();
          Visibility visibility = adjust.apply(snapshots.over(version));
          List<EntryCursor> levels = new ArrayList<>();
          version.tables().addCursors(Direction.FORWARD, levels);
          try (EntryCursor own = MergeJob.open(versions, MergeJob.needed(checked, visibility));
              EntryCursor all = MergingCursor.of(levels, Direction.FORWARD)) {
            return new Waste(
                GarbageSampler.deadShare(
                    own, span, visibility, state.merger, version::mayHaveLostOlder),
                GarbageSampler.deadShare(
                    all, span, visibility, state.merger, version::mayHaveLostOlder));
          } catch (CorruptionException e) {
            return new Waste(0, 0); // The next merge of these tables quarantines the damage.
          }
        });
  }
}
