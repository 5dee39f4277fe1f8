package dev.tegula.internal.keyspace;

import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.CompactionPicker;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/** The two steps of a flush: writing a memtable's files, and committing them. */
record MemtableFlusher(
    Wal wal, VersionSet versions, Snapshots snapshots, CompactionPicker picker, Counters counters) {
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
    new CompactionOutputs(memtable.allVersions(), filter, UnaryOperator.identity(), () -> false)
        .write(LEVEL_0, edit, written);
    if (sealed.separated() > 0) {
      writes.values().hold();
      if (isSegmentWorthKeeping(sealed)) {
        wal.sync(last);
        edit.keepSegment(
            new BlobFileMetadata(
                true, writes.values().segment(), sealed.keepable(), writes.firstSequence(), last));
      } else {
        edit.addBlobFile(written, out -> copyBlobs(writes, visibility, out));
      }
    }
    return edit.bytes();
  }

  /** A fenced WAL's segments are never kept, since no sync could prove them durable. */
  private boolean isSegmentWorthKeeping(ImmutableMemtable sealed) {
    return sealed.keepable() > 0 && 2 * sealed.separated() >= sealed.keepable() && !wal.isFenced();
  }

  private static void copyBlobs(MemtableHandle writes, Visibility visibility, BlobFileWriter out) {
    ObsoleteEntryFilter filter = ObsoleteEntryFilter.keepingTombstones(visibility);
    EntryCursor cursor = writes.memtable().allVersions();
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (filter.keeps(entry) && entry.kind.isBlob()) {
        byte[] key = visibility.order().userKey(entry);
        out.add(entry.sequence, key, writes.values().read(key, entry.handle()));
      }
    }
  }

  /**
   * Commits the files of the oldest memtable. The level that is chosen stays safe until the commit,
   * since compactions only move older entries deeper.
   */
  void commit(PendingEdit edit) {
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
