package dev.tegula.internal.read;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.Rethrown;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A user's cursor, which pins a read state until it is closed.
 *
 * <p>The store, or a careless user, may close it from another thread at any moment. So each call
 * holds a spin lock that closing must take too, and memory is never freed under a read.
 */
public final class ScanCursor {
  private static final int IDLE = 0;
  private static final int BUSY = 1;
  private static final int CLOSED = 2;

  /** Merging one more run costs about as much over this many steps as seeking in it does. */
  private static final int STEPS_PER_SEEK = 256;

  private static final AtomicIntegerFieldUpdater<ScanCursor> STATE =
      AtomicIntegerFieldUpdater.newUpdater(ScanCursor.class, "state");

  private volatile int state = IDLE;
  private final KeyOrder order;
  private final PrefetchBudget prefetch;
  private final @Nullable ReadSampler sampler;
  private final Runnable onClose;

  /** The iterator in the cursor's own direction, the one against it, and whichever moved last. */
  private final UserIterator onward;

  private @Nullable UserIterator back;
  private UserIterator keys;
  private ScanBlobReader values;
  private @Nullable Entry current;
  private int steps;

  /** Whether closing has stopped all use of the read state. */
  private volatile boolean stopped;

  /** Going on after a failed step would silently skip keys. */
  private @Nullable Throwable failure;

  ScanCursor(
      UserIterator keys, PrefetchBudget prefetch, @Nullable ReadSampler sampler, Runnable onClose) {
    this.sampler = sampler;
    this.order = keys.reader.state().order;
    this.prefetch = prefetch;
    this.onward = keys;
    this.keys = keys;
    this.values = new ScanBlobReader(keys, prefetch);
    this.onClose = onClose;
  }

  public boolean next() {
    return move(false);
  }

  public boolean previous() {
    if (order.isHashed()) {
      throw new UnsupportedOperationException(
          "The strategy hashes its keys, so its cursors can only move forwards.");
    }
    return move(true);
  }

  private boolean move(boolean backwards) {
    enter();
    try {
      if (failure != null) {
        throw Rethrown.from(failure);
      }
      if (backwards != (keys != onward)) {
        turn();
      }
      return step();
    } finally {
      try {
        leave();
      } catch (StackOverflowError e) {
        state = IDLE;
      }
    }
  }

  private void turn() {
    back = back == null ? onward.reversed() : back;
    UserIterator other = keys == onward ? back : onward;
    keys.report();
    other.turnFrom(keys);
    keys = other;
    values.close();
    values = new ScanBlobReader(keys, prefetch);
  }

  private boolean step() {
    try {
      Entry entry = keys.next();
      if (current != entry) { // A skipped assignment needs no GC write barrier.
        current = entry;
      }
      values.stepped();
      if (steps++ % STEPS_PER_SEEK == 0 && sampler != null && current != null) {
        sampler.addScan(current);
      }
      ReadSet reads = keys.reader.reads();
      if (reads != null && current != null && current.sequence < PendingWrites.FIRST) {
        reads.addExpiry(current.expiry());
      }
      return current != null;
    } catch (RuntimeException | Error e) {
      current = null;
      failure = e;
      throw e;
    }
  }

  /** Needs no lock, since the key is on the heap. */
  public byte[] key() {
    return order.userKey(currentKey());
  }

  /** Copies the key to a buffer if it fits, and returns its size. */
  public int key(ByteBuffer into) {
    Entry entry = currentKey();
    int size = entry.keyLength - order.prefix();
    if (size <= into.remaining()) {
      into.put(entry.key, order.prefix(), size);
    }
    return size;
  }

  private Entry currentKey() {
    if (state == CLOSED) {
      throw ClosedErrors.cursor();
    }
    return current();
  }

  public byte[] value() {
    enter();
    try {
      Entry entry = resolved();
      byte[] value = entry.kind.isBlob() ? values.read(entry) : entry.copyValue();
      sampleValue(value.length);
      return value;
    } finally {
      try {
        leave();
      } catch (StackOverflowError e) {
        state = IDLE;
      }
    }
  }

  /** Copies the value to a buffer if it fits, and returns its size. */
  public int value(ByteBuffer into) {
    enter();
    try {
      Entry entry = resolved();
      int size = entry.kind.isBlob() ? entry.handle().length() : entry.valueSize();
      if (size <= into.remaining() && entry.kind.isBlob()) {
        into.put(values.read(entry));
      } else if (size <= into.remaining()) {
        entry.copyValue(into);
      }
      sampleValue(size);
      return size;
    } finally {
      try {
        leave();
      } catch (StackOverflowError e) {
        state = IDLE;
      }
    }
  }

  private void sampleValue(int size) {
    if (sampler != null) {
      sampler.addValue(current(), size);
    }
  }

  /** Operands are folded only when the value is asked for, so a scan of keys needs no merger. */
  private Entry resolved() {
    return current().kind.isOperand() ? keys.reader.resolve(current()) : current();
  }

  public long expiry() {
    enter();
    try {
      if (current().sequence < PendingWrites.FIRST) {
        return current().expiry();
      }
      long expiry = PendingWrites.original(resolved().expiry());
      return expiry < 0 ? Batch.expiryAfter(keys.reader.time(), -expiry) : expiry;
    } finally {
      try {
        leave();
      } catch (StackOverflowError e) {
        state = IDLE;
      }
    }
  }

  private Entry current() {
    Entry entry = current;
    if (entry == null) {
      throw new IllegalStateException(
          "The cursor is not on an entry. Call next(), and check that it returns true.");
    }
    return entry;
  }

  public void seek(byte[] key) {
    enter();
    try {
      if (keys != onward) {
        turn();
      }
      keys.report();
      keys.seek(order.treeKey(key));
      values.reset();
      steps = 0;
      current = null;
      failure = null;
    } finally {
      try {
        leave();
      } catch (StackOverflowError e) {
        state = IDLE;
      }
    }
  }

  public boolean isClosed() {
    return state == CLOSED;
  }

  public void close() {
    if (leaveIdle(CLOSED)) {
      try {
        keys.report();
        values.close();
        onward.close();
        if (back != null) {
          back.close();
        }
      } finally {
        stopped = true;
        onClose.run();
      }
    } else if (stopped) {
      onClose.run(); // The stack may have overflowed in the first attempt.
    }
  }

  private void enter() {
    if (!leaveIdle(BUSY)) {
      throw ClosedErrors.cursor();
    }
  }

  /**
   * Unlocks without the fence of a volatile write. If this call overflows the stack, its caller
   * makes that write instead.
   */
  private void leave() {
    STATE.lazySet(this, IDLE);
  }

  /** Waits out any other call, and returns false if the cursor is closed. */
  @SuppressWarnings("ThreadPriorityCheck") // Contended only by a close or by misuse.
  private boolean leaveIdle(int next) {
    while (true) {
      if (STATE.compareAndSet(this, IDLE, next)) {
        return true;
      }
      if (state == CLOSED) {
        return false;
      }
      Thread.yield();
    }
  }
}
