package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.tegula.Cursor;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Merges a scan of stored rows with the uncommitted writes in its range, which win. Not
 * thread-safe.
 */
final class RowCursor implements AutoCloseable {
  final IsolationLevel isolation;
  private final Cursor stored;
  private final PeekingIterator<Map.Entry<Bytes, WriteBuffer.Version>> buffered;
  private final boolean forward;

  /** The stored cursor's key while its row has yet to be returned or passed over. */
  private byte @Nullable [] pending;

  private boolean storedEnded;
  private byte @Nullable [] key;

  /** The current row, if it is from the buffer. */
  private WriteBuffer.@Nullable Version version;

  RowCursor(
      Cursor stored,
      Iterator<Map.Entry<Bytes, WriteBuffer.Version>> buffered,
      boolean forward,
      IsolationLevel isolation) {
    this.stored = stored;
    this.buffered = Iterators.peekingIterator(buffered);
    this.forward = forward;
    this.isolation = isolation;
  }

  boolean next() {
    do {
      if (pending == null && !storedEnded) {
        storedEnded = !stored.next();
        pending = storedEnded ? null : stored.key();
      }
      int order = compareHeads();
      if (order < 0) {
        key = pending;
        version = null;
      } else {
        Map.Entry<Bytes, WriteBuffer.Version> row = requireNonNull(buffered.next());
        key = row.getKey().get();
        version = row.getValue();
      }
      if (order <= 0) {
        pending = null;
      }
    } while (version != null && version.isDeletion());
    return key != null;
  }

  /** Returns a negative number if the stored row comes first or the buffer has ended. */
  private int compareHeads() {
    if (!buffered.hasNext()) {
      return -1;
    } else if (pending == null) {
      return 1;
    }
    int order = Arrays.compareUnsigned(pending, requireNonNull(buffered.peek()).getKey().get());
    return forward ? order : -order;
  }

  byte[] key() {
    return requireNonNull(key);
  }

  byte[] value() {
    return version == null ? stored.value() : requireNonNull(version.value());
  }

  @Override
  public void close() {
    stored.close();
  }
}
