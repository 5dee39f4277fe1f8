package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.compaction.CompactionOutputs;
import dev.tegula.internal.compaction.ObsoleteEntryFilter;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.wal.Wal;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import java.util.List;
import java.util.function.LongConsumer;

/** Writes the files for one sealed memtable. */
record FlushJob(Workshop shop, Wal log, ImmutableMemtable sealed) {
  private static final List<Plan.Output> LEVEL_0 =
      List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE));

  PendingEdit build() {
    PendingEdit change = shop.versions().begin();
    try {
      Memtable memtable = sealed.writes().memtable();
      Visibility visibility =
          shop.snapshots().over(memtable.ranges(), sealed.flushPoint().sequence());
      change.ranges = memtable.ranges().list();
      LongConsumer counter = shop.counters().writesOf(Stats.Cause.FLUSH);
      change.flushed = sealed.writes();
      change.flushPoint = sealed.flushPoint();
      change.write(
          CompactionOutputs.Source.of(
              memtable.allVersions(), ObsoleteEntryFilter.keepingTombstones(visibility)),
          LEVEL_0,
          counter,
          () -> false);
      if (sealed.separated() > 0) {
        sealed.writes().values().hold();
        if (isWorthKeeping()) {
          keepSegment(change);
        } else {
          change.pack(counter, blobWriter -> copyValues(blobWriter, visibility));
        }
      }
      return change;
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, change::close);
      throw e;
    }
  }

  /** A fenced log's files may not be what storage holds, and no sync would settle that. */
  private boolean isWorthKeeping() {
    return sealed.keepable() > 0 && 2 * sealed.separated() >= sealed.keepable() && !log.isFenced();
  }

  private void keepSegment(PendingEdit change) {
    MemtableHandle writes = sealed.writes();
    long last = sealed.flushPoint().sequence();
    log.sync(last);
    change.keep(
        new BlobFileMetadata(
            true, writes.values().segment(), sealed.keepable(), writes.firstSequence(), last));
  }

  private void copyValues(BlobFileWriter blobWriter, Visibility visibility) {
    ObsoleteEntryFilter entryFilter = ObsoleteEntryFilter.keepingTombstones(visibility);
    EntryCursor cursor = sealed.writes().memtable().allVersions();
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (entryFilter.keeps(entry) && entry.kind.isBlob()) {
        byte[] key = shop.readStates().order.userKey(entry);
        blobWriter.add(entry.sequence, key, sealed.writes().values().read(key, entry.handle()));
      }
    }
  }
}
