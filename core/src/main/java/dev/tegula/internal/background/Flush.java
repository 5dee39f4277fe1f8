package dev.tegula.internal.background;

import dev.tegula.Stats;
import dev.tegula.internal.compaction.Rewrite;
import dev.tegula.internal.compaction.Sieve;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.log.Log;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.threads.Cleanup;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.view.Unflushed;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import java.util.List;
import java.util.function.LongConsumer;

/** Writes the files for one sealed memtable. */
record Flush(Workshop shop, Log log, Sealed sealed) {
  private static final List<Plan.Output> LEVEL_0 =
      List.of(new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE));

  Change build() {
    Change change = shop.catalog().begin();
    try {
      Memtable memtable = sealed.writes().memtable();
      Visibility visibility =
          shop.snapshots().over(memtable.ranges(), sealed.progress().sequence());
      change.ranges = memtable.ranges().list();
      LongConsumer counter = shop.counters().writesOf(Stats.Cause.FLUSH);
      change.flushed = sealed.writes();
      change.progress = sealed.progress();
      change.write(
          Rewrite.Source.of(memtable.allVersions(), Sieve.keepingTombstones(visibility)),
          LEVEL_0,
          counter,
          () -> false);
      if (sealed.separated() > 0) {
        sealed.writes().values().hold();
        if (isWorthKeeping()) {
          keepSegment(change);
        } else {
          change.pack(counter, packer -> copyValues(packer, visibility));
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

  private void keepSegment(Change change) {
    Unflushed writes = sealed.writes();
    long last = sealed.progress().sequence();
    log.sync(last);
    change.keep(
        new ValueRun(
            true, writes.values().segment(), sealed.keepable(), writes.firstSequence(), last));
  }

  private void copyValues(Packer packer, Visibility visibility) {
    Sieve sieve = Sieve.keepingTombstones(visibility);
    EntryCursor cursor = sealed.writes().memtable().allVersions();
    for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
      if (sieve.keeps(entry) && entry.kind.isAddress()) {
        byte[] key = shop.views().order.userKey(entry);
        packer.add(entry.sequence, key, sealed.writes().values().read(key, entry.address()));
      }
    }
  }
}
