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

/** Walks some ranges of a store in turn, each as it was when reached. For one thread at a time. */
class StoreIterator<K> implements KeyValueIterator<K, byte[]> {
  /** Turns what a cursor is at into a result, or into null to pass over it. */
  interface Reader<K> {
    @Nullable KeyValue<K, byte[]> read(Cursor cursor);
  }

  /** What to walk. The ranges are in ascending order. */
  record Scan<K>(BackingStore backing, List<KeyRange> ranges, boolean forward, Reader<K> reader) {}

  /** The results for one key, by the starts of their windows. */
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
