package dev.tegula.ycsb;

import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Stats;
import dev.tegula.Store;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Adapts a Tegula store to {@link Engine}. */
final class TegulaEngine implements Engine {
  private final Store store;

  TegulaEngine(Store store) {
    this.store = store;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return store.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    store.put(key, value);
  }

  @Override
  public boolean replace(byte[] key, UnaryOperator<byte[]> change) {
    return store.update(key, old -> old == null ? null : change.apply(old)) != null;
  }

  @Override
  public void delete(byte[] key) {
    store.delete(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
    try (Cursor cursor = store.scan(KeyRange.between(from, to))) {
      for (int i = 0; i < limit && cursor.next(); i++) {
        values.accept(cursor.value());
      }
    }
  }

  @Override
  public WriteTotals settle() {
    store.flush();
    store.awaitIdle();
    Stats stats = store.stats();
    return new WriteTotals(stats.userBytes(), stats.bytesWritten());
  }

  @Override
  public void close() {
    store.close();
  }
}
