package dev.tegula.jmh.leveldb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.WriteTotals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.fusesource.leveldbjni.JniDBFactory;
import org.iq80.leveldb.CompressionType;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.DBIterator;
import org.iq80.leveldb.Options;
import org.iq80.leveldb.WriteOptions;
import org.jspecify.annotations.Nullable;

/**
 * LevelDB with no compression, and the given memtable and cache sizes. Its Java binding can neither
 * set a Bloom filter nor flush, so {@link #settle} leaves the last memtable in the WAL.
 */
final class LevelDbEngine implements Engine {
  /** A row of its statistics: level, files, size, seconds, read and written, in whole megabytes. */
  private static final Pattern LEVEL =
      Pattern.compile("(?m)^ *(\\d) +(\\d+) +(\\d+) +\\d+ +\\d+ +(\\d+)$");

  private static final int LEVEL0_TRIGGER = 4;
  private static final int LOG_OVERHEAD = 22;

  private final DB db;
  private final WriteOptions writes;
  private final LongAdder userBytes = new LongAdder();
  private final LongAdder records = new LongAdder();

  LevelDbEngine(Path directory, Peer.Terms terms) {
    Options options =
        new Options()
            .createIfMissing(true)
            .compressionType(CompressionType.NONE)
            .writeBufferSize(Math.toIntExact(terms.memtableSize()))
            .cacheSize(terms.cacheSize())
            .maxOpenFiles(50_000);
    writes = new WriteOptions().sync(terms.sync());
    try {
      db = JniDBFactory.factory.open(directory.toFile(), options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return db.get(key);
  }

  @Override
  public void put(byte[] key, byte[] value) {
    db.put(key, value, writes);
    userBytes.add((long) key.length + value.length);
    records.increment();
  }

  @Override
  public boolean replace(byte[] key, UnaryOperator<byte[]> change) {
    throw new UnsupportedOperationException("LevelDB has no atomic update");
  }

  @Override
  public void delete(byte[] key) {
    db.delete(key, writes);
    userBytes.add(key.length);
    records.increment();
  }

  @Override
  public void scan(byte[] from, byte[] to, int limit, Consumer<byte[]> values) {
    try (DBIterator rows = db.iterator()) {
      if (from.length == 0) {
        rows.seekToFirst();
      } else {
        rows.seek(from);
      }
      for (int left = limit; left > 0 && rows.hasNext(); left--) {
        Map.Entry<byte[], byte[]> row = rows.next();
        if (Arrays.compareUnsigned(row.getKey(), to) >= 0) {
          return;
        }
        values.accept(row.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public WriteTotals settle() {
    while (levels().anyMatch(LevelDbEngine::isOverfull)) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
    long tables = levels().mapToLong(level -> Long.parseLong(level.group(4)) << 20).sum();
    return new WriteTotals(
        userBytes.sum(), tables + userBytes.sum() + LOG_OVERHEAD * records.sum());
  }

  private Stream<MatchResult> levels() {
    return LEVEL.matcher(db.getProperty("leveldb.stats")).results();
  }

  private static boolean isOverfull(MatchResult row) {
    int level = Integer.parseInt(row.group(1));
    return level == 0
        ? Integer.parseInt(row.group(2)) >= LEVEL0_TRIGGER
        : Long.parseLong(row.group(3)) > Math.pow(10, level);
  }

  @Override
  public void close() {
    try {
      db.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
