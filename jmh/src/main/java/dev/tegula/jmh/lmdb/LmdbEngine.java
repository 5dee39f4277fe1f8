package dev.tegula.jmh.lmdb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.WriteTotals;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/**
 * LMDB with a writable map, and no sync unless that is asked for. Each thread renews one read
 * transaction for each call, and values are copied out. It needs {@code java.nio} and {@code
 * sun.nio.ch} opened to it.
 */
final class LmdbEngine implements Engine {
  /** The file is sparse, so this costs only addresses. */
  private static final long MAP_SIZE = 1L << 40;

  private static final int MAX_READERS = 1024;

  /** One thread's buffers, read transaction and cursor. */
  private final class Worker {
    final ByteBuffer key = ByteBuffer.allocateDirect(env.getMaxKeySize());
    final Txn<ByteBuffer> reads = env.txnRead();
    final Cursor<ByteBuffer> cursor = db.openCursor(reads);
    final byte[] rowKey = new byte[env.getMaxKeySize()];

    Worker() {
      reads.reset();
      workers.add(this);
    }

    ByteBuffer key(byte[] bytes) {
      return key.clear().put(bytes).flip();
    }

    /**
     * Returns whether the cursor's key is before {@code end}. The first byte usually decides, which
     * avoids copying the key.
     */
    boolean isBefore(byte[] end) {
      ByteBuffer row = cursor.key();
      if (end.length > 0 && row.get(0) != end[0]) {
        return Byte.compareUnsigned(row.get(0), end[0]) < 0;
      }
      row.get(0, rowKey, 0, row.remaining());
      return Arrays.compareUnsigned(rowKey, 0, row.remaining(), end, 0, end.length) < 0;
    }
  }

  private final Env<ByteBuffer> env;
  private final Dbi<ByteBuffer> db;
  private final Queue<Worker> workers = new ConcurrentLinkedQueue<>();
  private final ThreadLocal<Worker> worker = ThreadLocal.withInitial(Worker::new);
  private final LongAdder userBytes = new LongAdder();

  LmdbEngine(Path directory, Peer.Terms terms) {
    EnvFlags[] flags =
        terms.sync()
            ? new EnvFlags[] {EnvFlags.MDB_NOTLS, EnvFlags.MDB_WRITEMAP}
            : new EnvFlags[] {EnvFlags.MDB_NOTLS, EnvFlags.MDB_WRITEMAP, EnvFlags.MDB_NOSYNC};
    env =
        Env.create()
            .setMapSize(MAP_SIZE)
            .setMaxReaders(MAX_READERS)
            .open(directory.toFile(), flags);
    db = env.openDbi((byte[]) null, DbiFlags.MDB_CREATE);
  }

  private static byte[] copy(ByteBuffer value) {
    byte[] bytes = new byte[value.remaining()];
    value.get(0, bytes);
    return bytes;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    Worker own = worker.get();
    own.reads.renew();
    try {
      ByteBuffer value = db.get(own.reads, own.key(key));
      return value == null ? null : copy(value);
    } finally {
      own.reads.reset();
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    ByteBuffer staged = worker.get().key(key);
    try (Txn<ByteBuffer> writes = env.txnWrite()) {
      commit(writes, staged, value);
    }
  }

  @Override
  public boolean replace(byte[] key, UnaryOperator<byte[]> change) {
    ByteBuffer staged = worker.get().key(key);
    try (Txn<ByteBuffer> writes = env.txnWrite()) {
      ByteBuffer old = db.get(writes, staged);
      if (old != null) {
        commit(writes, staged, change.apply(copy(old)));
      }
      return old != null;
    }
  }

  private void commit(Txn<ByteBuffer> writes, ByteBuffer key, byte[] value) {
    userBytes.add((long) key.remaining() + value.length);
    db.reserve(writes, key, value.length).put(value);
    writes.commit();
  }

  @Override
  public void delete(byte[] key) {
    db.delete(worker.get().key(key));
    userBytes.add(key.length);
  }

  @Override
  public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
    Worker own = worker.get();
    own.reads.renew();
    try {
      own.cursor.renew(own.reads);
      boolean found =
          from.length == 0
              ? own.cursor.first()
              : own.cursor.get(own.key(from), GetOp.MDB_SET_RANGE);
      for (int left = limit; found && left > 0 && own.isBefore(to); ) {
        values.accept(copy(own.cursor.val()));
        found = --left > 0 && own.cursor.next();
      }
    } finally {
      own.reads.reset();
    }
  }

  /** The kernel writes its pages back, so how many bytes that takes is unknown. */
  @Override
  public WriteTotals settle() {
    env.sync(true);
    return new WriteTotals(userBytes.sum(), 0);
  }

  @Override
  public void close() {
    for (Worker each : workers) {
      each.cursor.close();
      each.reads.close();
    }
    env.close();
  }
}
