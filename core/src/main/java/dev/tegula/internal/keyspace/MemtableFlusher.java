package dev.tegula.internal.keyspace;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.WARNING;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.CompactionPicker;
import dev.tegula.internal.compaction.EntryConverter;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.OverwriteCounter;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** The two steps of a flush: writing a memtable's files, and committing them. */
record MemtableFlusher(
    Wal wal,
    VersionSet versions,
    ReadStates readStates,
    Snapshots snapshots,
    CompactionPicker picker,
    Counters counters) {
  private static final List<Plan.Output> LEVEL_0 =
      List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE));

  /** Writes and syncs the files. Several memtables may be at this step at once. */
  PendingEdit write(ImmutableMemtable sealed) {
    PendingEdit edit = versions.begin();
    try {
      counters.events.flush(() -> write(sealed, edit));
      return edit;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, edit::close);
      throw e;
    }
  }

  private long write(ImmutableMemtable sealed, PendingEdit edit) {
    MemtableHandle writes = sealed.writes();
    Memtable memtable = writes.memtable();
    long last = sealed.flushPoint().sequence();
    Visibility visibility = snapshots.over(memtable.ranges(), last);
    LongConsumer written = counters.writesOf(Stats.Cause.FLUSH);
    edit.replace(writes, sealed.flushPoint());
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    new CompactionOutputs(memtable.allVersions(), filter, EntryConverter.NONE, () -> false)
        .write(LEVEL_0, edit, written);
    if (visibility.oldest() < last && memtable.largestValue() >= LargeValues.MIN_SIZE) {
      ObsoleteEntryFilter kept = ObsoleteEntryFilter.keepingTombstones(visibility);
      edit.garbage.addDeadInOutputs(
          OverwriteCounter.replacedIn(
              memtable.allVersions(), entry -> kept.keeps(entry) && entry.kind.isInline()));
    }
    if (sealed.separated() > 0) {
      keepSegment(sealed, edit)
          .or(
              () ->
                  edit.addBlobFile(
                      edit.newId(), written, out -> copyBlobs(writes, visibility, out)))
          .ifPresent(file -> edit.garbage.setLive(file, liveBlobBytes(memtable, visibility)));
    }
    return edit.bytes();
  }

  /** Keeps the memtable's WAL segment as a blob file, if that is worthwhile and possible. */
  private Optional<BlobFileMetadata> keepSegment(ImmutableMemtable sealed, PendingEdit edit) {
    MemtableHandle writes = sealed.writes();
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
            smallest);
    try {
      writes.values().hold();
      if (isSegmentWorthKeeping(sealed)) {
        wal.sync(last);
        edit.keepSegment(segment);
        return Optional.of(segment);
      }
    } catch (CorruptionException e) {
      Diagnostics.log(WARNING, "A flush copies what it can from a damaged log.", e);
    }
    return Optional.empty();
  }

  private static long liveBlobBytes(Memtable memtable, Visibility visibility) {
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    EntryCursor newest = memtable.versionsAt(Long.MAX_VALUE, Direction.FORWARD);
    long bytes = 0;
    for (Entry entry = newest.seek(null); entry != null; entry = newest.next()) {
      if (filter.keeps(entry) && entry.kind.isBlob()) {
        bytes +=
            BlobRecord.size(entry.keyLength - visibility.order().prefix(), entry.handle().length());
      }
    }
    return bytes;
  }

  /** A fenced WAL's segments are never kept, since no sync could prove them durable. */
  private boolean isSegmentWorthKeeping(ImmutableMemtable sealed) {
    return sealed.keepable() > 0 && 2 * sealed.separated() >= sealed.keepable() && !wal.isFenced();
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
   * Commits the files of the oldest memtable. The level that is chosen stays safe until the commit,
   * since compactions only move older entries deeper.
   */
  void commit(ImmutableMemtable sealed, PendingEdit edit) {
    // Only now are all earlier writes in the tree, so that each replaced value is counted once.
    readStates.whilePinned(
        state -> {
          OverwriteCounter overwrites =
              new OverwriteCounter(state.version(), state.order, edit.garbage);
          if (overwrites.isNeeded()) {
            overwrites.count(
                sealed.writes().memtable().versionsAt(Long.MAX_VALUE, Direction.FORWARD));
          }
        });
    edit.tables.replaceAll(
        added ->
            new PendingEdit.NewTable(picker.levelFor(added.table().run().span()), added.table()));
    versions.commit(edit);
  }

  /** Releases the memory and the WAL segments of a memtable that has been committed. */
  void release(ImmutableMemtable sealed) {
    sealed.onFlushed().run();
    counters.flushes.increment();
    wal.discard(sealed.flushPoint().firstSegment(), sealed.flushPoint().sequence());
    Diagnostics.debug("Flushed the writes up to number " + sealed.flushPoint().sequence() + ".");
  }
}
