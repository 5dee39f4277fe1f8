package dev.tegula.internal.read;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.spi.Key;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys and key ranges that a transaction has read from one keyspace. One thread at a time.
 *
 * <p>Nothing is recorded when others write. The transaction's snapshot keeps every later write, so
 * validation looks for them where they are: in the memtables, and in the tables that have been
 * written since.
 */
public final class ReadSet {
  /** Past this size, the whole keyspace counts as read. */
  private static final long MAX_BYTES = 64 << 20;

  /** About the heap that a key or a bound takes beside its bytes. */
  private static final int OVERHEAD = 96;

  /** The most keys or writes that are looked at under the commit lock. */
  private static final int MAX_LOCKED_STEPS = 512;

  private final ReadStates readStates;

  /** User keys, and ranges of tree keys. */
  private final Set<Key> keys = new HashSet<>();

  private @Nullable RangeSet<Key> ranges;
  private long bytes;
  private long firstExpiry = EntryKind.NEVER;

  /** No write up to this one has changed what was read. */
  private long checked;

  /** How many keys and entries the last search for later writes visited. */
  private long searchSteps;

  public ReadSet(ReadStates readStates, Snapshots.Hold snapshot) {
    this.readStates = readStates;
    this.checked = snapshot.sequence;
  }

  void addKey(byte[] key) {
    if (bytes <= MAX_BYTES && keys.add(Key.of(key))) {
      grow(key.length);
    }
  }

  /** Adds the tree keys from {@code from} to before {@code to}, null being the end. */
  void addRange(byte[] from, byte @Nullable [] to) {
    if (bytes <= MAX_BYTES && (to == null || Arrays.compareUnsigned(from, to) < 0)) {
      ranges = ranges == null ? TreeRangeSet.create() : ranges;
      ranges.add(rangeOf(from, to));
      grow(OVERHEAD + from.length + (to == null ? 0 : to.length));
    }
  }

  private static Range<Key> rangeOf(byte[] from, byte @Nullable [] to) {
    return to == null ? Range.atLeast(Key.of(from)) : Range.closedOpen(Key.of(from), Key.of(to));
  }

  private void grow(int size) {
    bytes += OVERHEAD + size;
    if (bytes > MAX_BYTES) {
      keys.clear();
      ranges = ImmutableRangeSet.of(Range.atLeast(Key.FIRST));
    }
  }

  /** Notes the expiry of a value that was read. */
  void addExpiry(long expiry) {
    firstExpiry = Math.min(firstExpiry, expiry);
  }

  /** Checks without reading a table. The caller holds the commit lock. */
  public Validity checkMemtables(InstantSource clock) {
    if (firstExpiry != EntryKind.NEVER && firstExpiry <= clock.millis()) {
      return Validity.CHANGED;
    }
    return bytes == 0 ? Validity.VALID : readStates.pinning(this::checkMemtables);
  }

  private Validity checkMemtables(ReadState state) {
    if (state.version().flushed() > checked) {
      return Validity.UNKNOWN;
    }
    if (ranges == null && keys.size() <= MAX_LOCKED_STEPS) {
      return hasChangedKeys(state) ? Validity.CHANGED : Validity.VALID;
    }
    return checkWriteLogs(state, Long.MAX_VALUE, MAX_LOCKED_STEPS);
  }

  /**
   * Validates by iterating over the keys that have been written, instead of those that were read.
   * Nothing may have been flushed since the last check.
   */
  private Validity checkWriteLogs(ReadState state, long last, long limit) {
    boolean[] changed = {false};
    for (Memtable memtable : state.memtables()) {
      if (!memtable.forEachKeyAfter(
          checked, last, limit, written -> changed[0] |= contains(written, state.order))) {
        return Validity.UNKNOWN;
      }
      changed[0] |= isDeletedBy(memtable.ranges(), state.order);
    }
    return changed[0] ? Validity.CHANGED : Validity.VALID;
  }

  private boolean contains(Entry entry, KeyOrder order) {
    return (ranges != null && ranges.contains(Key.of(entry.copyKey())))
        || keys.contains(Key.of(order.userKey(entry)));
  }

  /**
   * Returns whether nothing that was read has changed up to a visible write. This may read tables.
   * Afterwards {@link #checkMemtables} need only check later writes.
   */
  public boolean isValidUpTo(long visible) {
    readStates.logsWrites = true;
    boolean valid = bytes == 0 || readStates.pinning(state -> isValid(state, visible));
    checked = valid ? visible : checked;
    return valid;
  }

  /**
   * Iterates over the recent writes if they are fewer than the reads, so that repeated checks can
   * catch up with a writer.
   */
  private boolean isValid(ReadState state, long visible) {
    Validity logged =
        state.version().flushed() > checked
            ? Validity.UNKNOWN
            : checkWriteLogs(state, visible, searchSteps);
    if (logged != Validity.UNKNOWN) {
      return logged == Validity.VALID;
    }
    searchSteps = keys.size();
    return !hasChangedKeys(state) && !hasChangedRanges(state, visible);
  }

  private boolean hasChangedKeys(ReadState state) {
    GetContext lookup = new GetContext();
    for (Key key : keys) {
      if (state.isWrittenAfter(checked, key.toByteArray(), lookup)) {
        return true;
      }
    }
    return false;
  }

  private boolean hasChangedRanges(ReadState state, long visible) {
    RangeSet<Key> read = ranges;
    return read != null
        && (isDeletedBy(state.version().ranges(), state.order)
            || state.memtables().stream()
                .anyMatch(
                    memtable ->
                        memtable.lastSequence() > checked
                            && (isDeletedBy(memtable.ranges(), state.order)
                                || hasNewer(memtable.versionsAt(visible, Direction.FORWARD), read)))
            || (state.version().flushed() > checked
                && state.version().tables().list().stream()
                    .anyMatch(
                        table ->
                            table.run().newestSequence() > checked
                                && hasNewer(table.scan(Direction.FORWARD), read)))
            || state.version().state().quarantined().stream()
                .anyMatch(damaged -> damaged.run().newestSequence() > checked));
  }

  private boolean hasNewer(EntryCursor source, RangeSet<Key> read) {
    try (source) {
      for (Range<Key> range : read.asRanges()) {
        searchSteps++;
        byte[] end = range.hasUpperBound() ? range.upperEndpoint().toByteArray() : null;
        for (Entry entry = source.seek(range.lowerEndpoint().toByteArray());
            entry != null && (end == null || entry.compareKey(end) < 0);
            entry = source.next()) {
          searchSteps++;
          if (entry.sequence > checked) {
            return true;
          }
        }
      }
      return false;
    }
  }

  /** In hash order, a range of user keys may have keys in any range that was scanned. */
  private boolean isDeletedBy(RangeTombstones tombstones, KeyOrder order) {
    return tombstones.newest() > checked
        && tombstones.list().stream()
            .filter(tombstone -> tombstone.sequence > checked)
            .map(tombstone -> rangeOf(tombstone.from, tombstone.exit(Direction.FORWARD)))
            .anyMatch(
                deleted ->
                    (ranges != null && (order.isHashed() || ranges.intersects(deleted)))
                        || keys.stream().anyMatch(key -> deleted.contains(key)));
  }
}
