package dev.tegula.jmh;

import dev.tegula.jmh.rocksdb.TunedRocksDb;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** Tuned RocksDB, through its Java API. */
final class RocksDbAdapter implements StoreAdapter {
  private final TunedRocksDb rocks;
  private final WriteOptions logged = new WriteOptions();

  RocksDbAdapter(TunedRocksDb rocks) {
    this.rocks = rocks;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    rocks.put(key, value);
  }

  @Override
  public void putAll(byte[][] keys, byte[][] values) {
    try (WriteBatch batch = new WriteBatch()) {
      for (int i = 0; i < keys.length; i++) {
        batch.put(keys[i], values[i]);
      }
      rocks.db().write(logged, batch);
    } catch (RocksDBException e) {
      throw TunedRocksDb.failure(e);
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return rocks.get(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    try {
      return rocks.db().multiGetAsList(keys);
    } catch (RocksDBException e) {
      throw TunedRocksDb.failure(e);
    }
  }

  @Override
  public Rows from(byte[] key) {
    RocksIterator iterator = rocks.db().newIterator();
    iterator.seek(key);
    return new IteratorRows(iterator);
  }

  @Override
  public void settle() {
    rocks.settle();
  }

  @Override
  public void close() {
    rocks.close();
    logged.close();
  }

  private static final class IteratorRows implements Rows {
    private final RocksIterator iterator;
    private boolean started;

    IteratorRows(RocksIterator iterator) {
      this.iterator = iterator;
    }

    @Override
    public boolean next() {
      if (started) {
        iterator.next();
      }
      started = true;
      return iterator.isValid();
    }

    @Override
    public byte[] key() {
      return iterator.key();
    }

    @Override
    public byte[] value() {
      return iterator.value();
    }

    @Override
    public void close() {
      iterator.close();
    }
  }
}
