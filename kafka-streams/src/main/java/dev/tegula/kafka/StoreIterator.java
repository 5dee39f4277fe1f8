package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over several key ranges in turn. Each range is a snapshot from when the iterator reaches
 * it. Not thread-safe.
 */
class StoreIterator<K> implements KeyValueIterator<K, byte[]> {
  /** Converts the cursor's current row to a result, or returns null to skip the row. */
  interface Reader<K> {
    @Nullable KeyValue<K, byte[]> read(Cursor cursor);
  }

  /** The ranges to scan, in ascending order, with the direction and the reader of their rows. */
  record Scan<K>(BackingStore backing, List<KeyRange> ranges, boolean forward, Reader<K> reader) {}

  /** Iterates over one key's values, with each window's start time as the key. */
  static final class WindowIterator extends StoreIterator<Long>
      implements WindowStoreIterator<byte[]> {
    WindowIterator(Scan<Long> spec) {
      super(spec);
    }
  }

  private final Scan<K> spec;
  private final Iterator<KeyRange> ranges;
  private @Nullable Cursor cursor;
  private @Nullable KeyValue<K, byte[]> next;

  StoreIterator(Scan<K> spec) {
    this.spec = spec;
    this.ranges = (spec.forward ? spec.ranges : Lists.reverse(spec.ranges)).iterator();
    spec.backing.use(this::openNext);
  }

  private boolean openNext(Store store) {
    close();
    if (ranges.hasNext()) {
      cursor = spec.forward ? store.scan(ranges.next()) : store.scanReverse(ranges.next());
    }
    return cursor != null;
  }

  private boolean advance(Store store) {
    while (next == null && cursor != null) {
      if (cursor.next()) {
        next = spec.reader.read(cursor);
      } else {
        openNext(store);
      }
    }
    return next != null;
  }

  @Override
  public final boolean hasNext() {
    return next != null || spec.backing.use(this::advance);
  }

  private KeyValue<K, byte[]> peek() {
    if (!hasNext()) {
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

  @Override
  public final void close() {
    next = null;
    if (cursor != null) {
      cursor.close();
      cursor = null;
    }
  }
}
