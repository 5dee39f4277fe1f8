package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.tegula.Store;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over several ranges of rows in turn. Each range is a snapshot from when the iterator
 * reaches it. Not thread-safe.
 *
 * <p>Kafka's test suites require two behaviours. A key-value store's iterator takes its snapshot
 * when it is created, and throws once the store is closed. A window or session store's iterator
 * takes its snapshot on first use, and ends quietly once the store is closed.
 */
class StoreIterator<K> implements KeyValueIterator<K, byte[]> {
  /** Converts the cursor's current row to a result, or returns null to skip the row. */
  interface Reader<K> {
    @Nullable KeyValue<K, byte[]> read(RowCursor cursor);
  }

  /** The ranges to scan, in ascending order, with the direction and the reader of their rows. */
  record Scan<K>(BackingStore backing, List<RowRange> ranges, boolean forward, Reader<K> reader) {}

  /** Iterates over one key's values, with each window's start time as the key. */
  static final class WindowIterator extends StoreIterator<Long>
      implements WindowStoreIterator<byte[]> {
    WindowIterator(Scan<Long> spec, IsolationLevel isolation) {
      super(spec, isolation);
    }
  }

  private final Scan<K> spec;
  private final IsolationLevel isolation;
  private final boolean segmented;
  private Iterator<RowRange> ranges;
  private @Nullable RowCursor cursor;
  private @Nullable KeyValue<K, byte[]> next;

  StoreIterator(Scan<K> spec, IsolationLevel isolation) {
    this.spec = spec;
    this.isolation = isolation;
    this.segmented = spec.backing.schema.kind() != StoreSchema.Kind.KEY_VALUE;
    this.ranges = (spec.forward ? spec.ranges : Lists.reverse(spec.ranges)).iterator();
    if (!segmented) {
      openNext();
    }
  }

  private void openNext() {
    closeCursor();
    if (ranges.hasNext()) {
      cursor = spec.backing.scan(ranges.next(), spec.forward, isolation);
    }
  }

  private boolean advance(Store store) {
    while (next == null && (cursor != null || ranges.hasNext())) {
      if (cursor != null && cursor.next()) {
        next = spec.reader.read(cursor);
      } else {
        openNext();
      }
    }
    return next != null;
  }

  @Override
  public final boolean hasNext() {
    if (segmented && spec.backing.isClosed()) {
      return false;
    }
    return next != null || spec.backing.use(this::advance);
  }

  private KeyValue<K, byte[]> peek() {
    if (next == null && !hasNext()) {
      throw new NoSuchElementException();
    }
    return requireNonNull(next);
  }

  @Override
  public final K peekNextKey() {
    return peek().key;
  }

  @Override
  public final KeyValue<K, byte[]> next() {
    KeyValue<K, byte[]> result = peek();
    next = null;
    return result;
  }

  private void closeCursor() {
    if (cursor != null) {
      cursor.close();
      cursor = null;
    }
  }

  @Override
  public final void close() {
    next = null;
    ranges = Collections.emptyIterator();
    closeCursor();
  }
}
