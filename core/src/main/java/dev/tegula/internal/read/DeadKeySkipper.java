package dev.tegula.internal.read;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Helps one ordered scan skip long runs of consecutive dead keys. It skips what range tombstones
 * hide and what earlier scans found dead, and records what it finds for later scans and clean-up.
 */
final class DeadKeySkipper {
  /** A run is noticed after this many dead keys, and a skip is tried at every multiple of it. */
  static final int STRIDE = 16;

  /** A shorter run is not worth remembering. */
  private static final int REMEMBERED = 256;

  private final ReadState readState;
  private final TombstoneScanTracker tracker;
  private final long visible;
  private final long time;
  private final Direction direction;

  /**
   * The empty ranges that have been skipped and not yet passed. A source that could not skip may
   * still show entries whose tombstones were skipped in another, so these must go on hiding them.
   */
  private final List<EmptyRanges.Empty> skipped = new ArrayList<>();

  /** The key at which the current run was noticed, or null if there is no run. */
  private byte @Nullable [] first;

  private boolean extendsKnown;
  private long oldestTombstone;
  private long firstExpiry;
  private long latestExpiry;

  DeadKeySkipper(
      ReadState readState,
      TombstoneScanTracker tracker,
      long visible,
      long time,
      Direction direction) {
    this.readState = readState;
    this.tracker = tracker;
    this.visible = visible;
    this.time = time;
    this.direction = direction;
  }

  /** Returns whether an entry is in a range that has been skipped, and so is dead. */
  boolean hides(Entry entry) {
    if (skipped.isEmpty()) {
      return false;
    }
    skipped.removeIf(empty -> !empty.range().isNotPassed(entry, direction));
    return skipped.stream().anyMatch(empty -> empty.range().hides(entry));
  }

  /** Forgets the skipped ranges, since a seek repositions every source. */
  void reset() {
    skipped.clear();
    first = null;
  }

  /**
   * Moves past {@code entry}, which is the run's {@code dead}th key, and skips further if it can.
   * Returns the next entry.
   */
  @Nullable Entry advance(EntryCursor source, Entry entry, int dead) {
    if (first == null) {
      first = entry.copyKey();
      extendsKnown = false;
      oldestTombstone = Long.MAX_VALUE;
      firstExpiry = EntryKind.NEVER;
      latestExpiry =
          skipped.stream().mapToLong(EmptyRanges.Empty::time).reduce(Long.MIN_VALUE, Math::max);
    }
    if (entry.kind == EntryKind.DELETE) {
      oldestTombstone = Math.min(oldestTombstone, entry.sequence);
    } else if (entry.expiry() <= time) {
      firstExpiry = Math.min(firstExpiry, entry.expiry());
      latestExpiry = Math.max(latestExpiry, entry.expiry());
    }
    RangeTombstone range = dead % STRIDE == 0 ? rangeHiding(entry) : null;
    Entry next = source.next();
    return next == null || range == null ? next : source.skip(next, range);
  }

  private @Nullable RangeTombstone rangeHiding(Entry entry) {
    EmptyRanges.Empty empty = readState.emptyRanges.hiding(entry, visible, time);
    if (empty == null) {
      return readState.hiding(entry.key, entry.keyLength, entry.sequence, visible);
    }
    if (!skipped.contains(empty)) {
      skipped.add(empty);
    }
    extendsKnown = true;
    latestExpiry = Math.max(latestExpiry, empty.time());
    return empty.range();
  }

  /**
   * Ends the run, if there is one.
   *
   * @param last the last dead key that was stepped over, of {@code dead} in all
   * @param end where the run ends, as a key to seek in order to pass it. Null is the end of the
   *     keys
   */
  void endRun(Entry last, int dead, byte @Nullable [] end) {
    byte[] start = first;
    first = null;
    if (start == null) {
      return;
    }
    if (dead >= TombstoneScanTracker.STRETCH) {
      Key one = Key.of(start);
      Key other = Key.of(last.copyKey());
      Span span = direction == Direction.FORWARD ? new Span(one, other) : new Span(other, one);
      tracker.report(new TombstoneScanTracker.Stretch(span, oldestTombstone, firstExpiry), dead);
    }
    if (dead >= REMEMBERED || extendsKnown) {
      byte[] bound = end == null ? new byte[0] : end;
      RangeTombstone range =
          direction == Direction.FORWARD
              ? new RangeTombstone(start, bound, visible + 1)
              : new RangeTombstone(bound, Bytes.successor(start), visible + 1);
      readState.emptyRanges.add(new EmptyRanges.Empty(range, latestExpiry));
    }
  }
}
