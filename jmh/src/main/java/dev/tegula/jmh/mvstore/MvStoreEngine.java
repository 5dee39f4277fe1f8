package dev.tegula.jmh.mvstore;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.WriteTotals;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.WriteBuffer;
import org.h2.mvstore.type.BasicDataType;
import org.h2.mvstore.type.ByteArrayDataType;
import org.jspecify.annotations.Nullable;

/**
 * H2's MVStore, with the given cache and a write buffer of a memtable's size. It has no log, so
 * unless it is asked to sync, the death of the process loses up to a second of writes. It shares
 * arrays with its callers, so they are copied here as the other engines do.
 */
final class MvStoreEngine implements Engine {
  /** Arrays in unsigned order. */
  private static final class Bytes extends BasicDataType<byte[]> {
    private static final int ARRAY_HEADER = 16;

    @Override
    public int compare(byte[] one, byte[] other) {
      return Arrays.compareUnsigned(one, other);
    }

    @Override
    public int getMemory(byte[] bytes) {
      return ARRAY_HEADER + bytes.length;
    }

    @Override
    public void write(WriteBuffer buffer, byte[] bytes) {
      ByteArrayDataType.INSTANCE.write(buffer, bytes);
    }

    @Override
    public byte[] read(ByteBuffer buffer) {
      return ByteArrayDataType.INSTANCE.read(buffer);
    }

    @Override
    public byte[][] createStorage(int size) {
      return new byte[size][];
    }
  }

  private final MVStore store;
  private final MVMap<byte[], byte[]> map;
  private final boolean sync;
  private final LongAdder userBytes = new LongAdder();

  MvStoreEngine(Path directory, Peer.Terms terms) {
    sync = terms.sync();
    store =
        new MVStore.Builder()
            .fileName(directory.resolve("store.mv").toString())
            .cacheSize(Math.toIntExact(Math.max(1, terms.cacheSize() >> 20)))
            .autoCommitBufferSize(Math.toIntExact(terms.memtableSize() >> 10))
            .open();
    // Otherwise it keeps 45 seconds of old pages, in case the disk has not written the new ones.
    store.setRetentionTime(0);
    map =
        store.openMap(
            "records",
            new MVMap.Builder<byte[], byte[]>().keyType(new Bytes()).valueType(new Bytes()));
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    MVStore.TxCounter version = store.registerVersionUsage();
    try {
      byte[] value = map.get(key);
      return value == null ? null : value.clone();
    } finally {
      store.deregisterVersionUsage(version);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    write(key.length + value.length, () -> map.put(key.clone(), value.clone()));
  }

  /** Its map takes one writer at a time, so a lock around each write costs little more. */
  private synchronized void write(int bytes, Runnable change) {
    MVStore.TxCounter version = store.registerVersionUsage();
    try {
      change.run();
    } finally {
      store.deregisterVersionUsage(version);
    }
    userBytes.add(bytes);
    if (sync) {
      store.commit();
      store.sync();
    }
  }

  @Override
  public synchronized boolean replace(byte[] key, UnaryOperator<byte[]> change) {
    byte[] old = get(key);
    if (old != null) {
      put(key, change.apply(old));
    }
    return old != null;
  }

  @Override
  public void delete(byte[] key) {
    write(key.length, () -> map.remove(key));
  }

  @Override
  public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
    MVStore.TxCounter version = store.registerVersionUsage();
    try {
      Cursor<byte[], byte[]> rows = map.cursor(from);
      for (int left = limit;
          left > 0 && rows.hasNext() && Arrays.compareUnsigned(rows.next(), to) < 0;
          left--) {
        values.accept(rows.getValue().clone());
      }
    } finally {
      store.deregisterVersionUsage(version);
    }
  }

  @Override
  public WriteTotals settle() {
    store.commit();
    store.sync();
    long[] written = {0};
    store
        .getFileStore()
        .populateInfo(
            (name, value) ->
                written[0] += name.equals("info.FILE_WRITE_BYTES") ? Long.parseLong(value) : 0);
    return new WriteTotals(userBytes.sum(), written[0]);
  }

  @Override
  public void close() {
    store.close();
  }
}
