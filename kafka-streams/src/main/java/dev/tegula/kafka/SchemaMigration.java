package dev.tegula.kafka;

import dev.tegula.Cursor;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

/**
 * Migrates stored entries to the schema that the topology now needs, as after a change of retention
 * or of {@code dsl.store.format}. The entries are copied, and one atomic batch switches to the copy
 * and deletes the original, so a crash loses nothing.
 */
final class SchemaMigration {
  private static final int BATCH_BYTES = 1 << 20;

  private SchemaMigration() {}

  /**
   * Migrates the store if its schema differs from {@code wanted}, and returns the schema now in
   * use.
   */
  static StoreSchema adopt(Store store, StoreSchema wanted) {
    byte[] stored = store.get(StoreSchema.KEY);
    if (stored == null) {
      store.put(StoreSchema.KEY, wanted.encode());
      return wanted;
    }
    StoreSchema old = StoreSchema.decode(stored);
    dropUnfinished(store, old.withOtherTag());
    StoreSchema next = wanted.after(old);
    if (!next.equals(old)) {
      copy(store, old, next, conversion(old, next));
      store.write(
          new WriteBatch().put(StoreSchema.KEY, next.encode()).deleteRange(old.everything()));
    }
    return next;
  }

  private static void dropUnfinished(Store store, StoreSchema copy) {
    try (Cursor left = store.scan(copy.everything())) {
      if (left.next()) {
        store.deleteRange(copy.everything());
      }
    }
  }

  private static void copy(
      Store store, StoreSchema old, StoreSchema next, UnaryOperator<byte[]> conversion) {
    WriteBatch batch = new WriteBatch();
    long bytes = 0;
    try (Cursor rows = store.scan(old.rows())) {
      while (rows.next()) {
        byte[] entry = old.entryOfRow(rows.key());
        byte[] value = conversion.apply(rows.value());
        next.add(StoreSchema.into(batch), entry, value);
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

  private static UnaryOperator<byte[]> conversion(StoreSchema old, StoreSchema next) {
    ValueFormat from = old.format();
    ValueFormat to = next.format();
    if (old.kind() != next.kind()
        || (from != to && (from == ValueFormat.HEADERS || to == ValueFormat.PLAIN))) {
      throw new StoreException(
          String.format(
              "It holds a %s %s store, which cannot become a %s %s one. Put the topology back, or"
                  + " give the store another name.",
              from, old.kind(), to, next.kind()));
    } else if (from == to) {
      return UnaryOperator.identity();
    } else if (to == ValueFormat.TIMESTAMPED) {
      return TimestampedBytesStore::convertToTimestampedFormat;
    }
    return from == ValueFormat.TIMESTAMPED || old.kind() == StoreSchema.Kind.SESSION
        ? HeadersBytesStore::convertToHeaderFormat
        : HeadersBytesStore::convertFromPlainToHeaderFormat;
  }
}
