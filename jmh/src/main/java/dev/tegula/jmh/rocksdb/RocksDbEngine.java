package dev.tegula.jmh.rocksdb;

import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.WriteTotals;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;

/**
 * Tuned RocksDB as a YCSB engine.
 *
 * <p>Every write holds the lock that its key hashes to, which makes {@link #replace} atomic. Reads
 * take no lock.
 */
final class RocksDbEngine implements Engine {
  private final TunedRocksDb rocks;
  private final Object[] locks = new Object[1024];
  private final LongAdder userBytes = new LongAdder();

  RocksDbEngine(TunedRocksDb rocks) {
    this.rocks = rocks;
    Arrays.setAll(locks, i -> new Object());
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return rocks.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    synchronized (lockOf(key)) {
      write(key, value);
    }
  }

  @Override
  public boolean replace(byte[] key, UnaryOperator<byte[]> change) {
    synchronized (lockOf(key)) {
      byte[] old = rocks.get(key);
      if (old == null) {
        return false;
      }
      write(key, change.apply(old));
      return true;
    }
  }

  @Override
  public void delete(byte[] key) {
    synchronized (lockOf(key)) {
      try {
        rocks.db().delete(rocks.writeOptions(), key);
        userBytes.add(key.length);
      } catch (RocksDBException e) {
        throw TunedRocksDb.failure(e);
      }
    }
  }

  @Override
  public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
    try (Slice end = new Slice(to);
        ReadOptions options = new ReadOptions().setIterateUpperBound(end);
        RocksIterator rows = rocks.db().newIterator(options)) {
      rows.seek(from);
      for (int left = limit; left > 0 && rows.isValid(); ) {
        values.accept(rows.value());
        if (--left > 0) {
          rows.next();
        }
      }
      rows.status();
    } catch (RocksDBException e) {
      throw TunedRocksDb.failure(e);
    }
  }

  @Override
  public WriteTotals settle() {
    rocks.settle();
    return new WriteTotals(userBytes.sum(), rocks.bytesWritten());
  }

  @Override
  public void close() {
    rocks.close();
  }

  private void write(byte[] key, byte[] value) {
    rocks.put(key, value);
    userBytes.add((long) key.length + value.length);
  }

  private Object lockOf(byte[] key) {
    return locks[Math.floorMod(Arrays.hashCode(key), locks.length)];
  }
}
