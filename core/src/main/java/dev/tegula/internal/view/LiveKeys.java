package dev.tegula.internal.view;

import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reduces a cursor over versions to what a user sees: the keys of a range that have a value. */
final class LiveKeys {
  private enum State {
    UNSOUGHT,
    WALKING,
    ENDED
  }

  private final View view;
  private final Direction direction;
  private final EntryCursor source;
  private final long visible;
  private final byte[] from;
  private final byte @Nullable [] to;
  private final boolean forward;

  /** The last key that was decided, whether it had a value or not. */
  private final Entry decided = new Entry();

  private State state = State.UNSOUGHT;
  private byte @Nullable [] start;

  LiveKeys(View view, long visible, byte[] from, byte @Nullable [] to, Direction direction) {
    this.view = view;
    this.direction = direction;
    this.source = view.cursor(visible, direction);
    this.visible = visible;
    this.from = from;
    this.to = to;
    this.forward = direction == Direction.FORWARD;
    this.start = forward ? from : to;
  }

  /** Returns another walk over the keys of this one that come after an entry. */
  LiveKeys after(Entry entry) {
    byte[] key = entry.copyKey();
    return new LiveKeys(
        view, visible, forward ? Bytes.successor(key) : from, forward ? to : key, direction);
  }

  /** Makes the next key the first at or after this one, or at or before it in reverse. */
  void seek(byte[] key) {
    if (forward) {
      start = Arrays.compareUnsigned(key, from) > 0 ? key.clone() : from;
    } else {
      start = to == null || Arrays.compareUnsigned(key, to) < 0 ? Bytes.successor(key) : to;
    }
    state = State.UNSOUGHT;
  }

  @Nullable Entry next() {
    if (state == State.ENDED) {
      return null;
    }
    boolean anyDecided = state == State.WALKING;
    state = State.WALKING;
    Entry entry = anyDecided ? source.next() : source.seek(start);
    for (; entry != null && isInRange(entry); entry = source.next()) {
      if (entry.sequence <= visible && !(anyDecided && entry.compareKey(decided) == 0)) {
        decided.setKey(entry);
        anyDecided = true;
        if (entry.kind != Kind.DELETE) {
          return entry;
        }
      }
    }
    state = State.ENDED;
    return null;
  }

  private boolean isInRange(Entry entry) {
    return forward ? to == null || entry.compareKey(to) < 0 : entry.compareKey(from) >= 0;
  }
}
