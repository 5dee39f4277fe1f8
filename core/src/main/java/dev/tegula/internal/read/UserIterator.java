package dev.tegula.internal.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.tegula.internal.key.Batch;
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

  final Reader reader;
  private final ReadState readState;
  private final EntryCursor source;
  private final long visible;
  private final long time;
  private final Bounds bounds;
  private final boolean forward;
  private final boolean anyRanges;
  private final @Nullable TombstoneScanTracker tombstoneScans;
  private final @Nullable DeadKeySkipper skipper;

  /** The last key whose newest visible version was found. Its older versions are skipped. */
  private final Entry decided = new Entry();

  private State state = State.UNSOUGHT;
  private byte @Nullable [] start;

  /** Where the walk from {@code start} ends: at the bounds, or at the edge of {@code lost}. */
  private byte @Nullable [] end;

  private @Nullable LostRange lost;

  UserIterator(Reader reader, Bounds bounds, @Nullable TombstoneScanTracker tombstoneScans) {
    this.reader = reader;
    this.readState = reader.state();
    this.source = reader.cursor(bounds.direction);
    this.visible = reader.visible();
    this.time = reader.time();
    this.bounds = bounds;
    this.tombstoneScans = tombstoneScans;
    this.skipper =
        tombstoneScans == null
            ? null
            : new DeadKeySkipper(readState, tombstoneScans, visible, time, bounds.direction);
    this.forward = bounds.direction == Direction.FORWARD;
    this.anyRanges = readState.hasRanges() || reader.pending() != null;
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
    return new UserIterator(reader, rest, tombstoneScans);
  }

  /** Returns an iterator over the same keys in the other direction. */
  UserIterator reversed() {
    return new UserIterator(
        reader,
        new Bounds(bounds.from, bounds.to, forward ? Direction.REVERSE : Direction.FORWARD),
        tombstoneScans);
  }

  /** Goes on from where an iterator in the other direction is, without the key that it is on. */
  void turnFrom(UserIterator other) {
    byte[] edge =
        switch (other.state) {
          case UNSOUGHT -> other.start;
          case WALKING -> other.edgeOf(other.decided);
          case ENDED -> forward ? bounds.from : bounds.to;
        };
    if (forward) {

      start =
          edge == null
              ? Batch.afterAllKeys()
              : Comparators.max(edge, bounds.from, Arrays::compareUnsigned);
    } else {
      start =
          edge == null || bounds.to == null
              ? edge
              : Comparators.min(edge, bounds.to, Arrays::compareUnsigned);
    }
    state = State.UNSOUGHT;
  }

  /** In a transaction, adds the key range scanned since the last seek to the read set. */
  void report() {
    ReadSet reads = reader.reads();
    if (reads != null && state != State.UNSOUGHT) {
      boolean ended = state == State.ENDED;
      if (forward) {
        reads.addRange(
            requireNonNull(start), ended ? bounds.to : Bytes.successor(decided.copyKey()));
      } else {
        reads.addRange(ended ? bounds.from : decided.copyKey(), start);
      }
    }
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
    Entry entry = anyDecided ? source.next() : begin();
    while (entry != null && isInRange(entry)) {
      if (!reader.sees(entry) || (anyDecided && entry.compareKey(decided) == 0)) {
        entry = source.next();
        continue;
      }
      decided.setKey(entry);
      anyDecided = true;
      if (isLive(entry)) {
        state = State.WALKING;
        break;
      }
      entry =
          ++dead < DeadKeySkipper.STRIDE || skipper == null
              ? source.next()
              : skipper.advance(source, entry, dead);
    }

    if (dead >= DeadKeySkipper.STRIDE && skipper != null) {
      skipper.endRun(decided, dead, state == State.WALKING ? edgeOf(decided) : end);
    }
    if (state == State.ENDED && lost != null) {
      throw lost.table().error(lost.keys(), readState.order.isHashed(), null);
    }
    return state == State.WALKING ? entry : null;
  }

  private @Nullable Entry begin() {
    Bounds rest =
        forward
            ? new Bounds(requireNonNull(start), bounds.to, bounds.direction)
            : new Bounds(bounds.from, start, bounds.direction);
    lost = LostRange.first(readState, visible, rest);
    end = lost != null ? lost.edge(bounds.direction) : forward ? bounds.to : bounds.from;
    if (skipper != null) {
      skipper.reset();
    }
    return source.seek(start);
  }

  /** Returns the key to seek in order to reach an entry. */
  private byte[] edgeOf(Entry entry) {
    return forward ? entry.copyKey() : Bytes.successor(entry.copyKey());
  }

  void close() {
    source.close();
  }

  private boolean isLive(Entry entry) {
    return entry.kind != EntryKind.DELETE
        && entry.expiry() > time
        && !(anyRanges && reader.hides(entry))
        && (skipper == null || !skipper.hides(entry));
  }

  private boolean isInRange(Entry entry) {
    return end == null || (entry.compareKey(end) < 0) == forward;
  }
}
