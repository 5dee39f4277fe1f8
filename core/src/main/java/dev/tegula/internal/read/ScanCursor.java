package dev.tegula.internal.read;

import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.Rethrown;
import java.util.concurrent.atomic.AtomicInteger;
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

  private final AtomicInteger state = new AtomicInteger(IDLE);
  private final KeyOrder order;
  private final UserIterator keys;
  private final ScanBlobReader values;
  private final Runnable onClose;
  private @Nullable Entry current;

  /** Going on after a failed step would silently skip keys. */
  private @Nullable Throwable failure;

  ScanCursor(KeyOrder order, UserIterator keys, ScanBlobReader values, Runnable onClose) {
    this.order = order;
    this.values = values;
    this.keys = keys;
    this.onClose = onClose;
  }

  public boolean next() {
    enter();
    try {
      if (failure != null) {
        throw Rethrown.from(failure);
      }
      return step();
    } finally {
      state.setRelease(IDLE);
    }
  }

  private boolean step() {
    try {
      current = keys.next();
      values.stepped();
      return current != null;
    } catch (RuntimeException | Error e) {
      current = null;
      failure = e;
      throw e;
    }
  }

  /** Needs no lock, since the key is on the heap. */
  public byte[] key() {
    if (state.get() == CLOSED) {
      throw ClosedErrors.cursor();
    }
    return order.userKey(current());
  }

  public byte[] value() {
    enter();
    try {
      Entry entry = current();
      return entry.kind.isBlob() ? values.read(entry) : entry.copyValue();
    } finally {
      state.setRelease(IDLE);
    }
  }

  public long expiry() {
    enter();
    try {
      return current().expiry();
    } finally {
      state.setRelease(IDLE);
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
      keys.seek(order.treeKey(key));
      values.reset();
      current = null;
      failure = null;
    } finally {
      state.setRelease(IDLE);
    }
  }

  public void close() {
    if (leaveIdle(CLOSED)) {
      try {
        values.close();
        keys.close();
      } finally {
        onClose.run();
      }
    }
  }

  private void enter() {
    if (!leaveIdle(BUSY)) {
      throw ClosedErrors.cursor();
    }
  }

  /** Waits out any other call, and returns false if the cursor is closed. */
  @SuppressWarnings("ThreadPriorityCheck") // Contended only by a close or by misuse.
  private boolean leaveIdle(int next) {
    while (true) {
      int seen = state.compareAndExchange(IDLE, next);
      if (seen != BUSY) {
        return seen == IDLE;
      }
      Thread.yield();
    }
  }
}
