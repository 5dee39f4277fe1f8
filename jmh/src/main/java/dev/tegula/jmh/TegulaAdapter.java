package dev.tegula.jmh;

import com.google.common.base.Splitter;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tegula, through its public API. */
record TegulaAdapter(Store store) implements StoreAdapter {
  /** Adds options that are given as {@code key=value} with spaces between, or as {@code none}. */
  static Options with(String more, Options.Builder options) {
    if (!more.equals("none")) {
      Splitter.on(' ').withKeyValueSeparator('=').split(more).forEach(options::set);
    }
    return options.build();
  }

  @Override
  public void put(byte[] key, byte[] value) {
    store.put(key, value);
  }

  @Override
  public void putAll(byte[][] keys, byte[][] values) {
    WriteBatch batch = new WriteBatch();
    for (int i = 0; i < keys.length; i++) {
      batch.put(keys[i], values[i]);
    }
    store.write(batch);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return store.get(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    return store.getAll(keys);
  }

  @Override
  public Rows from(byte[] key) {
    return new CursorRows(store.scan(KeyRange.atLeast(key)));
  }

  @Override
  public boolean isOrdered() {
    return store.isOrdered();
  }

  @Override
  public Rows all() {
    return new CursorRows(store.scanUnordered());
  }

  @Override
  public void settle() {
    store.flush();
    store.awaitIdle();
  }

  @Override
  public void close() {
    store.close();
  }

  private record CursorRows(Cursor cursor) implements Rows {
    @Override
    public boolean next() {
      return cursor.next();
    }

    @Override
    public byte[] key() {
      return cursor.key();
    }

    @Override
    public byte[] value() {
      return cursor.value();
    }

    @Override
    public void close() {
      cursor.close();
    }
  }
}
