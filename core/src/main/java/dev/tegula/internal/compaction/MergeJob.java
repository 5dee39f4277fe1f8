package dev.tegula.internal.compaction;

import com.google.common.collect.Lists;
import dev.tegula.CompactionFilter;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.LevelReader;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes the outputs of one merge to an edit. Its inputs are busy, so no other job can delete them,
 * and they are read without a pin.
 */
record MergeJob(
    TreeVersions versions,
    ReadStates readStates,
    Snapshots snapshots,
    Subcompactions subcompactions,
    Compaction compaction,
    PendingEdit edit,
    LongConsumer written,
    BooleanSupplier cancelled) {
  /**
   * Merges the inputs. No job adds older entries, so any version of the tree shows every table that
   * a tombstone could be hiding a key in. The version must be pinned if the compaction converts
   * values or drops replaced entries.
   */
  void merge(Version version, Visibility visibility) {
    CompactionFilter filter = readStates.filter();
    edit.filtered = filter == null ? earliestFiltered() : snapshots.clock.millis();
    edit.removedRuns.addAll(compaction.plan().inputs());
    List<byte[]> boundaries =
        compaction.conversion() != null
            ? List.of()
            : subcompactions.boundaries(
                (Plan.Merge) compaction.plan(),
                versions.tables(
                    Lists.transform(
                        needed(compaction.checked(), visibility), VersionEdit.Placed::run)));
    if (boundaries.isEmpty()) {
      merge(version, visibility, filter, UnaryOperator.identity());
    } else {
      List<Runnable> parts = new ArrayList<>();
      for (int i = 0; i <= boundaries.size(); i++) {
        byte[] from = i == 0 ? null : boundaries.get(i - 1);
        byte[] to = i == boundaries.size() ? null : boundaries.get(i);
        parts.add(() -> mergePart(version, visibility, filter, all -> new Between(all, from, to)));
      }
      subcompactions.runAll(parts);
    }

    // The outputs inherit the inputs' garbage counts, unless every entry was looked up. Such a
    // rewrite leaves only the garbage that snapshots keep, and passes the counts on only if it also
    // freed something. Otherwise a wrong count would have the output rewritten again and again.
    boolean mayKeepGarbage =
        visibility.oldest() < version.flushed()
            && edit.bytes() < Compaction.outputSize(compaction.plan());
    if (!compaction.dropsReplaced() || mayKeepGarbage) {
      edit.garbage.inherit();
    }
  }

  /**
   * Merges one key range, on any thread, into an edit of its own that the job's edit then takes
   * over.
   */
  private void mergePart(
      Version version,
      Visibility visibility,
      @Nullable CompactionFilter filter,
      UnaryOperator<EntryCursor> range) {
    try (PendingEdit part = versions.begin()) {
      part.compression = edit.compression;
      part.filtered = edit.filtered;
      new MergeJob(
              versions, readStates, snapshots, subcompactions, compaction, part, written, cancelled)
          .merge(version, visibility, filter, range);
      synchronized (edit) {
        edit.absorb(part);
      }
    }
  }

  private void merge(
      Version version,
      Visibility visibility,
      @Nullable CompactionFilter filter,
      UnaryOperator<EntryCursor> range) {
    FoldingCursor.Outside outside = outsideOf(version);
    BlobValues blobs = new BlobValues(readStates, snapshots, version, edit.garbage);
    try (EntryCursor inputs = open(versions, needed(compaction.checked(), visibility))) {
      EntryCursor cursor = range.apply(inputs);
      if (compaction.dropsReplaced()) {
        cursor =
            new CurrentEntries(
                cursor, version, visibility, readStates.merger().exists() ? blobs : null);
      }
      cursor = FoldingCursor.of(cursor, visibility, readStates.merger(), outside, blobs);
      cursor =
          filter == null ? cursor : new FilteringCursor(cursor, filter, visibility, blobs, edit);
      write(cursor, version, visibility, tombstone -> outside.mayHold(tombstone, 0));
    }
  }

  /** Any version in a deeper level than the inputs is older than all of theirs. */
  private FoldingCursor.Outside outsideOf(Version version) {
    Set<Long> inputs = compaction.checked().inputIds();
    int top = compaction.checked().topLevel();
    int bottom =
        compaction.checked().inputs().stream()
            .mapToInt(VersionEdit.Placed::level)
            .max()
            .orElseThrow();
    return (entry, after) ->
        version.mayHaveLostOlder(entry)
            || version
                .tables()
                .anySpanning(
                    top,
                    after == 0 ? Tree.MAX_DEPTH : bottom,
                    entry.key,
                    entry.keyLength,
                    run ->
                        run.oldestSequence() < entry.sequence
                            && after < run.newestSequence()
                            && !inputs.contains(run.id()));
  }

  private long earliestFiltered() {
    return compaction.plan().inputs().stream()
        .mapToLong(run -> RunNotes.of(run).filtered())
        .min()
        .orElseThrow();
  }

  /** Merges what can be read of the inputs, and quarantines those that are damaged. */
  void mergeAroundDamage(Version version, Visibility visibility) {
    edit.filtered = earliestFiltered();
    edit.removedRuns.addAll(compaction.plan().inputs());
    try (DamagedInputs inputs = new DamagedInputs(versions.tableFiles)) {
      // Where entries are lost is known only at the end, so any tombstone may be hiding one.
      write(
          inputs.open(needed(compaction.checked(), visibility)),
          version,
          visibility,
          tombstone -> true);
      edit.quarantined.addAll(inputs.quarantines());
      edit.garbage.inherit();
    }
  }

  private void write(
      EntryCursor cursor, Version version, Visibility visibility, Predicate<Entry> hidesOthers) {
    int prefix = visibility.order().prefix();
    ObsoleteEntryFilter filter =
        new ObsoleteEntryFilter(
                visibility,
                hidesOthers,
                blob -> edit.garbage.addDeadBlob(version, blob.keyLength - prefix, blob.handle()))
            .reportingAllBlobs(readStates.merger().exists());
    List<Plan.Output> outputs = ((Plan.Merge) compaction.plan()).outputs();

    BlobConverter.Rule rule = compaction.conversion();
    if (rule == null) {
      new CompactionOutputs(cursor, filter, EntryConverter.NONE, cancelled)
          .write(outputs, edit, written);
      return;
    }
    BlobSeparator separator =
        new BlobSeparator(rule.separateFrom, rule.budget, visibility.order(), edit, written);
    BlobConverter converter = new BlobConverter(rule, version, visibility, separator, edit.garbage);
    new CompactionOutputs(cursor, filter, converter, cancelled).write(outputs, edit, written);
    separator.finish();
  }

  /**
   * Leaves out the inputs that a range tombstone hides entirely, unless they have blobs to count.
   */
  static List<VersionEdit.Placed> needed(CheckedPlan checked, Visibility visibility) {
    return checked.inputs().stream()
        .filter(input -> RunNotes.hasBlobs(input.run()) || !visibility.erases(input.run()))
        .toList();
  }

  static EntryCursor open(TreeVersions versions, List<VersionEdit.Placed> inputs) {
    Map<Integer, List<Run>> byLevel = new TreeMap<>();
    inputs.forEach(
        input ->
            byLevel.computeIfAbsent(input.level(), level -> new ArrayList<>()).add(input.run()));
    return MergingCursor.of(
        byLevel.values().stream()
            .map(runs -> LevelReader.of(versions.tables(runs)).cursor(Direction.FORWARD))
            .toList(),
        Direction.FORWARD);
  }

  /** Yields the entries from one key to before another. Null is no bound. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Between(EntryCursor all, byte @Nullable [] from, byte @Nullable [] to)
      implements EntryCursor {
    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      return bounded(all.seek(key == null ? from : key));
    }

    @Override
    public @Nullable Entry next() {
      return bounded(all.next());
    }

    private @Nullable Entry bounded(@Nullable Entry entry) {
      return entry != null && to != null && entry.compareKey(to) >= 0 ? null : entry;
    }
  }

  /**
   * Skips the entries that no reader needs, judged by the whole tree.
   *
   * @param blobs where to report skipped blobs, in a keyspace with a merger
   */
  private record CurrentEntries(
      EntryCursor all, Version version, Visibility visibility, @Nullable BlobValues blobs)
      implements EntryCursor {
    @Override
    public @Nullable Entry seek(byte @Nullable [] key) {
      return from(all.seek(key));
    }

    @Override
    public @Nullable Entry next() {
      return from(all.next());
    }

    private @Nullable Entry from(@Nullable Entry first) {
      Entry entry = first;
      while (entry != null && version.isObsolete(entry, visibility)) {
        if (blobs != null && ObsoleteEntryFilter.mayBeUncountedBlob(entry, visibility)) {
          blobs.drop(entry);
        }
        entry = all.next();
      }
      return entry;
    }
  }
}
