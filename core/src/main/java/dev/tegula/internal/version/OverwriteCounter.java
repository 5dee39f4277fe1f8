package dev.tegula.internal.version;

import dev.tegula.CorruptionException;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.spi.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Counts the blobs and large values of a version that newer writes overwrite or delete. It finds
 * them through each table's {@link LargeValues}, so most writes cost no more than a few probes. The
 * version must stay pinned.
 *
 * <p>Compaction already keeps the garbage small among values of about one size. So an inline value
 * counts only if it is much larger than the write that replaces it, or than the rest of its table.
 */
public final class OverwriteCounter {
  private static final int MUCH_LARGER = 4;

  private final Version version;
  private final KeyOrder order;
  private final GarbageDelta garbage;
  private final GetContext lookup = new GetContext();
  private final List<Table> spanning = new ArrayList<>();

  /** Whether some table has blobs, or values that count whatever replaces them. */
  private final boolean anyAlwaysCounts;

  private final int largestInline;

  public OverwriteCounter(Version version, KeyOrder order, GarbageDelta garbage) {
    this.version = version;
    this.order = order;
    this.garbage = garbage;
    this.anyAlwaysCounts = version.tree().runs().anyMatch(OverwriteCounter::alwaysCounts);
    this.largestInline =
        version
            .tree()
            .runs()
            .mapToInt(run -> RunNotes.of(run).largestInline())
            .reduce(0, Math::max);
  }

  private static boolean alwaysCounts(Run run) {
    return RunNotes.hasBlobs(run) || counts(RunNotes.of(run).largestInline(), meanEntry(run));
  }

  private static long meanEntry(Run run) {
    return run.bytes() / Math.max(1, run.entries());
  }

  private static boolean counts(long size, long other) {
    return size >= LargeValues.MIN_SIZE && size >= MUCH_LARGER * other;
  }

  /**
   * Returns the size of the large values that pass a test, and that follow a newer put or tombstone
   * of their key.
   */
  public static long replacedIn(EntryCursor versions, Predicate<Entry> wanted) {
    Entry previous = new Entry();
    boolean replaced = false;
    long bytes = 0;
    for (Entry entry = versions.seek(null); entry != null; entry = versions.next()) {
      replaced &= entry.compareKey(previous) == 0;
      if (wanted.test(entry) && replaced) {
        int size = entry.kind.isBlob() ? entry.handle().length() : entry.valueLength;
        bytes += size >= LargeValues.MIN_SIZE ? size : 0;
      }
      previous.setKey(entry);
      replaced |= !entry.kind.isOperand();
    }
    return bytes;
  }

  /** Returns false if no write could replace anything that counts. */
  public boolean isNeeded() {
    return anyAlwaysCounts || counts(largestInline, 0);
  }

  /** Counts what some writes replace. The cursor must give one put or tombstone of each key. */
  public void count(EntryCursor writes) {
    for (Entry write = writes.seek(null); write != null; write = writes.next()) {
      try {
        if (anyAlwaysCounts || counts(largestInline, write.valueLength)) {
          count(write);
        }
      } catch (CorruptionException e) {
        // The bytes stay uncounted. A read or a compaction reports the damage.
      }
    }
  }

  private void count(Entry write) {
    long hash = order.hash(write);
    spanning.clear();
    version.tables().addSpanning(write.key, write.keyLength, spanning);
    for (int i = 0; i < spanning.size(); i++) {
      Table table = spanning.get(i);
      Run run = table.run();
      boolean mayCount =
          alwaysCounts(run) || counts(RunNotes.of(run).largestInline(), write.valueLength);
      int size = mayCount ? table.largeValueSize(hash) : 0;
      if (size == LargeValues.BLOB || (size < 0 && alwaysCounts(run))) {
        countByReading(write, run);
        return;
      }
      if (counts(size, Math.min(write.valueLength, meanEntry(run))) && isFirstToHave(write, i)) {
        garbage.addDeadValue(run, size);
      }
    }
  }

  /** Returns whether the filters say that this table has the key's newest version. */
  private boolean isFirstToHave(Entry write, int table) {
    lookup.start(order, order.userKey(write), Long.MAX_VALUE);
    return spanning.get(table).mayContain(lookup)
        && spanning.subList(0, table).stream().noneMatch(newer -> newer.mayContain(lookup));
  }

  /** Only the entry itself says which file has its blob. */
  private void countByReading(Entry write, Run likely) {
    version.tables().get(lookup.start(order, order.userKey(write), Long.MAX_VALUE));
    Entry old = lookup.found;
    if (old.kind.isBlob()) {
      garbage.addDeadBlob(version, lookup.userKey.length, old.handle());
    } else if (counts(old.valueLength, 0)
        && likely.oldestSequence() <= old.sequence
        && old.sequence <= likely.newestSequence()) {
      garbage.addDeadValue(likely, old.valueLength);
    }
  }
}
