package dev.tegula.internal.version;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;

/**
 * A table that a compaction could not read in full. Its readable entries went on to new tables, and
 * it has left the tree. Its file is kept, so that reads of the lost key ranges still reach it and
 * report the damage.
 *
 * @param level where it was, which only decides where copies of it are placed
 * @param lost half-open ranges of tree keys. An edit releases the table by making this empty
 */
public record Quarantine(int level, Run run, ImmutableRangeSet<Key> lost) {
  /** Returns whether a version of a key that is older than a sequence number may have been lost. */
  boolean mayHoldOlder(Entry entry) {
    return run.oldestSequence() < entry.sequence && lost.contains(Key.of(entry.copyKey()));
  }

  /** Returns whether a range tombstone may hide one of the lost entries. */
  boolean isAffectedBy(RangeTombstone range, boolean hashed) {
    return RunNotes.sweptUpTo(run) < range.sequence && (hashed || lost.intersects(keysOf(range)));
  }

  /** Returns this without the keys that a reader at a sequence number sees range-deleted. */
  public Quarantine without(RangeTombstones ranges, long visible, boolean hashed) {
    RangeSet<Key> left = TreeRangeSet.create(lost);
    for (RangeTombstone range : ranges.list()) {
      // A hashed table's lost entries could have any user key.
      boolean applies = !hashed || (range.from.length == 0 && range.to.length == 0);
      if (applies && run.newestSequence() < range.sequence && range.sequence <= visible) {
        left.remove(keysOf(range));
      }
    }
    return new Quarantine(level, run, ImmutableRangeSet.copyOf(left));
  }

  private static Range<Key> keysOf(RangeTombstone range) {
    return range.to.length == 0
        ? Range.atLeast(Key.of(range.from))
        : Range.closedOpen(Key.of(range.from), Key.of(range.to));
  }

  /** Names some lost keys, for a message. */
  public static String describe(Range<Key> keys, boolean hashed) {
    return "some keys %sfrom %s to before %s"
        .formatted(hashed ? "with hashes " : "", keys.lowerEndpoint(), keys.upperEndpoint());
  }
}
