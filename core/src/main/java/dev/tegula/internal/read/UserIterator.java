package dev.tegula.internal.read;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.util.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reduces a cursor over versions to what a user sees: the keys of a range that have a value. */
final class UserIterator {
  /** The keys from {@code from} to before {@code to}, null being the end. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Bounds(byte[] from, byte @Nullable [] to, Direction direction) {}

  private enum State {
    UNSOUGHT,
    WALKING,
    ENDED
  }

  private final ReadState readState;
  private final EntryCursor source;
  private final long visible;
  private final long time;
  private final Bounds bounds;
  private final boolean forward;
  private final boolean anyRanges;
  private final @Nullable TombstoneScanTracker tombstoneScans;

  /** The last key whose newest visible version was found. Its older versions are skipped. */
  private final Entry decided = new Entry();

  private State state = State.UNSOUGHT;
  private byte @Nullable [] start;

  UserIterator(
      ReadState readState,
      long visible,
      long time,
      Bounds bounds,
      @Nullable TombstoneScanTracker tombstoneScans) {
    this.readState = readState;
    this.source = readState.cursor(visible, bounds.direction);
    this.visible = visible;
    this.time = time;
    this.bounds = bounds;
    this.tombstoneScans = tombstoneScans;
    this.forward = bounds.direction == Direction.FORWARD;
    this.anyRanges = readState.hasRanges();
    this.start = forward ? bounds.from : bounds.to;
  }

  /** Returns a second iterator over the keys that this one has after an entry. */
  UserIterator after(Entry entry) {
    byte[] key = entry.copyKey();
    Bounds rest =
        new Bounds(
            forward ? Bytes.successor(key) : bounds.from,
            forward ? bounds.to : key,
            bounds.direction);
    return new UserIterator(readState, visible, time, rest, null);
  }

  /** Makes the next key the first at or after this one, or at or before it in reverse. */
  void seek(byte[] key) {
    if (forward) {
      start = Arrays.compareUnsigned(key, bounds.from) > 0 ? key.clone() : bounds.from;
    } else {
      start =
          bounds.to == null || Arrays.compareUnsigned(key, bounds.to) < 0
              ? Bytes.successor(key)
              : bounds.to;
    }
    state = State.UNSOUGHT;
  }

  @Nullable Entry next() {
    if (state == State.ENDED) {
      return null;
    }
    boolean anyDecided = state == State.WALKING;
    state = State.ENDED;
    int dead = 0;
    byte[] firstTombstone = null;
    Entry entry = anyDecided ? source.next() : source.seek(start);
    for (; entry != null && isInRange(entry); entry = source.next()) {
      if (entry.sequence <= visible && !(anyDecided && entry.compareKey(decided) == 0)) {
        decided.setKey(entry);
        anyDecided = true;
        if (isLive(entry)) {
          state = State.WALKING;
          break;
        }
        firstTombstone = ++dead == TombstoneScanTracker.STRETCH ? entry.copyKey() : firstTombstone;
      }
    }
    if (firstTombstone != null && tombstoneScans != null) {
      tombstoneScans.report(firstTombstone, decided.copyKey(), dead);
    }
    return state == State.WALKING ? entry : null;
  }

  void close() {
    source.close();
  }

  private boolean isLive(Entry entry) {
    return entry.kind != EntryKind.DELETE
        && entry.expiry() > time
        && !(anyRanges && readState.hides(entry, visible));
  }

  private boolean isInRange(Entry entry) {
    return forward
        ? bounds.to == null || entry.compareKey(bounds.to) < 0
        : entry.compareKey(bounds.from) >= 0;
  }
}
