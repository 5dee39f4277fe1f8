package dev.tegula.internal.keyspace;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.compaction.CheckedPlan;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.EntryConverter;
import dev.tegula.internal.compaction.FilterPeriod;
import dev.tegula.internal.compaction.FoldingCursor;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.ObsoletedBytes;
import dev.tegula.internal.version.OverwriteCounter;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.wal.Wal;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Span;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Turns one memtable of a generation into tables and a blob file. */
public record MemtableFlusher(Wal wal, Snapshots snapshots, Counters counters) {
  private static final List<Plan.Output> LEVEL_0 =
      List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE));

  /** Writes and syncs the files. */
  void write(SealedGeneration sealed, SealedGeneration.Member member, PendingEdit edit) {
    MemtableHandle writes = member.writes();
    Memtable memtable = writes.memtable();
    long last = sealed.flushPoint().sequence();
    Visibility visibility = snapshots.over(member.tree().order(), memtable.ranges(), last);
    LongConsumer written = counters.writesOf(Stats.Cause.FLUSH);
    member.tree().noteFlush(memtable.size() + member.separated());
    edit.replace(writes);
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    edit.filtered =
        new FilterPeriod(member.tree().config()).startOfFlushed(snapshots.clock.millis());
    new CompactionOutputs(folded(member, visibility), filter, EntryConverter.NONE, () -> false)
        .write(outputsFor(member), edit, written);
    if (visibility.oldest() < last && memtable.largestValue() >= LargeValues.MIN_SIZE) {
      ObsoleteEntryFilter kept = ObsoleteEntryFilter.keepingTombstones(visibility);
      edit.garbage.addDeadInOutputs(
          OverwriteCounter.replacedIn(
              memtable.allVersions(), entry -> kept.keeps(entry) && entry.kind.isInline()));
    }
    if (member.separated() > 0) {
      keepSegment(sealed, member, edit)
          .or(
              () ->
                  edit.addBlobFile(
                      edit.newId(), written, out -> copyBlobs(writes, visibility, out)))
          .ifPresent(
              file ->
                  edit.garbage.setLive(
                      file, liveBlobBytes(folded(member, visibility), visibility)));
    }
  }

  private static EntryCursor folded(SealedGeneration.Member member, Visibility visibility) {
    return FoldingCursor.of(
        member.writes().memtable().allVersions(), visibility, member.tree().readStates.merger());
  }

  private static List<Plan.Output> outputsFor(SealedGeneration.Member member) {
    Memtable memtable = member.writes().memtable();
    List<Plan.Output> outputs =
        memtable
            .span()
            .map(span -> member.tree().flushOutputs(span, memtable.newestBytes()))
            .orElse(List.of());
    return outputs.isEmpty() ? LEVEL_0 : outputs;
  }

  /**
   * Keeps the memtable's WAL segment as a blob file, if that is worthwhile and possible. The WAL is
   * not compressed, so with compression on its blobs are copied.
   */
  private Optional<BlobFileMetadata> keepSegment(
      SealedGeneration sealed, SealedGeneration.Member member, PendingEdit edit) {
    MemtableHandle writes = member.writes();
    long last = sealed.flushPoint().sequence();
    int smallest =
        edit.tables.stream()
            .mapToInt(added -> RunNotes.of(added.table().run()).smallestSeparated())
            .reduce(Integer.MAX_VALUE, Math::min);
    BlobFileMetadata segment =
        new BlobFileMetadata(
            true,
            writes.values().segment(),
            sealed.keepable(),
            writes.firstSequence(),
            last,
            smallest,
            0);
    try {
      writes.values().hold();
      // A fenced WAL's segments are never kept, since no sync could prove them durable.
      if (edit.compression == Compression.NONE && sealed.belongsTo(member) && !wal.isFenced()) {
        wal.sync(last);
        edit.keepSegment(segment);
        return Optional.of(segment);
      }
    } catch (CorruptionException e) {
      Diagnostics.log(WARNING, "A flush copies what it can from a damaged log.", e);
    }
    return Optional.empty();
  }

  /**
   * Counts each key's newest put. That may be made of operands, if the blob beneath had expired.
   */
  private static long liveBlobBytes(EntryCursor folded, Visibility visibility) {
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    Entry lastBase = null;
    long bytes = 0;
    for (Entry entry = folded.seek(null); entry != null; entry = folded.next()) {
      if (!entry.kind.isOperand() && (lastBase == null || entry.compareKey(lastBase) != 0)) {
        lastBase = lastBase == null ? new Entry() : lastBase;
        lastBase.setKey(entry);
        if (filter.keeps(entry) && entry.kind.isBlob()) {
          bytes +=
              BlobRecord.size(
                  entry.keyLength - visibility.order().prefix(), entry.handle().length());
        }
      }
    }
    return bytes;
  }

  /** Leaves out a value that is damaged, so that reads of its key throw and the flush goes on. */
  private static void copyBlobs(MemtableHandle writes, Visibility visibility, BlobFileWriter out) {
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    EntryCursor cursor = writes.memtable().allVersions();
    boolean reported = false;
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (filter.keeps(entry) && entry.kind.isBlob()) {
        byte[] key = visibility.order().userKey(entry);
        byte[] value;
        try {
          value = writes.values().read(key, entry.handle());
        } catch (CorruptionException e) {
          Diagnostics.log(
              reported ? DEBUG : ERROR, "A value was lost before it could be flushed.", e);
          reported = true;
          continue;
        }
        out.add(entry.sequence, key, value);
      }
    }
  }

  /**
   * Readies the edit of a keyspace's oldest memtable for its commit. The level that is chosen stays
   * safe until then, since compactions only move older entries deeper.
   */
  void prepare(SealedGeneration.Member member, PendingEdit edit) {
    LsmTree tree = member.tree();
    try {
      // Only now are all earlier writes in the tree, so that each replaced value is counted once.
      tree.readStates.whilePinned(
          state -> {
            OverwriteCounter overwrites =
                new OverwriteCounter(state.version(), state.order, edit.garbage);
            if (overwrites.isNeeded()) {
              overwrites.count(member.writes().memtable().basesAt(Long.MAX_VALUE));
            }
            if (tree.config().needsGarbageEstimates()) {
              ObsoletedBytes.estimate(edit, state.version());
            }
          });
    } catch (IllegalStateException e) {
      if (!tree.isDropped()) {
        throw e;
      }
    }

    edit.tables.replaceAll(added -> new PendingEdit.NewTable(levelFor(added, tree), added.table()));
  }

  private static int levelFor(PendingEdit.NewTable added, LsmTree tree) {
    Span span = added.table().run().span();
    return added.level() == 0
        ? tree.levelFor(span)
        : CheckedPlan.landingOnNode(tree.versions.current().tree(), span, added.level());
  }

  /**
   * Syncs a segment that change feeds will read. A fenced WAL cannot be synced, and a feed reports
   * what that costs it.
   */
  void syncSegment(SealedGeneration sealed) {
    if (!wal.isFenced()) {
      wal.sync(sealed.flushPoint().sequence());
    }
  }

  /** Releases the memory and the WAL segments of a generation that has been committed. */
  void release(SealedGeneration sealed) {
    sealed.onFlushed().run();
    counters.flushes.increment();
    wal.discard(sealed.flushPoint().firstSegment(), sealed.flushPoint().sequence());
    Diagnostics.debug("Flushed the writes up to number " + sealed.flushPoint().sequence() + ".");
  }
}
