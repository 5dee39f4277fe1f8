package dev.tegula.kafka;

import dev.tegula.Cursor;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

/**
 * Brings stored entries to the layout that a topology now asks for, as after a change of retention
 * or of {@code dsl.store.format}. They are copied, and one write swaps the copy for the original,
 * so a crash loses nothing.
 */
final class Migration {
  private static final byte[] LAYOUT = {0, 'L'};
  private static final int BATCH_BYTES = 1 << 20;

  private Migration() {}

  /** Returns the layout that the store has once it is like the one wanted. */
  static Layout adopt(Store store, Layout wanted) {
    byte[] stored = store.get(LAYOUT);
    if (stored == null) {
      store.put(LAYOUT, wanted.encode());
      return wanted;
    }
    Layout old = Layout.decode(stored);
    dropUnfinished(store, old.beside());
    Layout next = wanted.after(old);
    if (!next.equals(old)) {
      copy(store, old, next, conversion(old, next));
      store.write(new WriteBatch().put(LAYOUT, next.encode()).deleteRange(old.everything()));
    }
    return next;
  }

  private static void dropUnfinished(Store store, Layout copy) {
    try (Cursor left = store.scan(copy.everything())) {
      if (left.next()) {
        store.deleteRange(copy.everything());
      }
    }
  }

  private static void copy(Store store, Layout old, Layout next, UnaryOperator<byte[]> conversion) {
    WriteBatch batch = new WriteBatch();
    long bytes = 0;
    try (Cursor rows = store.scan(old.rows())) {
      while (rows.next()) {
        byte[] entry = old.entryOfRow(rows.key());
        byte[] value = conversion.apply(rows.value());
        next.add(batch, entry, value);
        bytes += entry.length + value.length;
        if (bytes > BATCH_BYTES) {
          store.write(batch);
          batch.clear();
          bytes = 0;
        }
      }
    }
    store.write(batch);
  }

  private static UnaryOperator<byte[]> conversion(Layout old, Layout next) {
    DslStoreFormat from = old.format();
    DslStoreFormat to = next.format();
    if (old.kind() != next.kind()
        || (from != to && (from == DslStoreFormat.HEADERS || to == DslStoreFormat.PLAIN))) {
      throw new StoreException(
          String.format(
              "It holds a %s %s store, which cannot become a %s %s one. Put the topology back, or"
                  + " give the store another name.",
              from, old.kind(), to, next.kind()));
    } else if (from == to) {
      return UnaryOperator.identity();
    } else if (to == DslStoreFormat.TIMESTAMPED) {
      return TimestampedBytesStore::convertToTimestampedFormat;
    }
    return from == DslStoreFormat.TIMESTAMPED || old.kind() == Layout.Kind.SESSION
        ? HeadersBytesStore::convertToHeaderFormat
        : HeadersBytesStore::convertFromPlainToHeaderFormat;
  }
}
