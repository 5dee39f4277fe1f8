package dev.tegula.jmh.rocksdb;

import dev.tegula.cli.bench.Peer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.HyperClockCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/**
 * RocksDB, tuned as the baseline for Tegula: WAL on, by default with no sync and no compression,
 * four write buffers, 10-bit Bloom filters, a memtable filter, and a cache that holds the data.
 *
 * <p>Thread-safe, as RocksDB is, except that nothing may run during or after {@link #close}.
 */
public final class TunedRocksDb implements AutoCloseable {
  /** Tegula's default memtable size. */
  public static final long DEFAULT_MEMTABLE_SIZE = 64L << 20;

  /** The smallest value that goes to a blob file, if blob files are enabled. */
  public static final int MIN_BLOB_SIZE = 1024;

  /** Opens one kind of database, and may add to the tuned options first. */
  public interface Opener {
    RocksDB open(Options options, String path) throws RocksDBException;
  }

  private static final long GIB = 1L << 30;

  /** Universal compaction can stay pending for ever, if it finds no runs that are worth merging. */
  private static final int MAX_IDLE_POLLS = 20;

  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final Path directory;
  private final RocksDB db;
  private final WriteOptions writes;

  /**
   * Opens or creates a database.
   *
   * @param dataSize about how many bytes of keys and values it will hold
   */
  public TunedRocksDb(Path directory, long memtableSize, long dataSize, boolean blobs) {
    this(directory, termsFor(memtableSize, dataSize), blobs, RocksDB::open);
  }

  /** Opens or creates a database of another kind, such as one with transactions. */
  public TunedRocksDb(Path directory, long dataSize, Opener opener) {
    this(directory, termsFor(DEFAULT_MEMTABLE_SIZE, dataSize), false, opener);
  }

  TunedRocksDb(Path directory, Peer.Terms terms, boolean blobs, Opener opener) {
    RocksDB.loadLibrary();
    this.directory = directory;
    writes = own(new WriteOptions().setSync(terms.sync()));
    long cacheSize = terms.cacheSize();
    CompressionType codec =
        switch (terms.compression()) {
          case "lz4" -> CompressionType.LZ4_COMPRESSION;
          case "zstd" -> CompressionType.ZSTD_COMPRESSION;
          default -> CompressionType.NO_COMPRESSION;
        };
    ColumnFamilyOptions family = own(blobs ? withBlobs(cacheSize) : new ColumnFamilyOptions());
    Options options =
        own(new Options(own(new DBOptions()), family))
            .setCreateIfMissing(true)
            .setCompressionType(codec)
            .setBlobCompressionType(codec)
            .setWriteBufferSize(terms.memtableSize())
            .setMaxWriteBufferNumber(4)
            .setMemtablePrefixBloomSizeRatio(0.02)
            .setMemtableWholeKeyFiltering(true)
            .setTableFormatConfig(
                new BlockBasedTableConfig()
                    .setFilterPolicy(own(new BloomFilter(10)))
                    .setBlockCache(own(new HyperClockCache(cacheSize, 0, -1, false))));
    try {
      db = own(opener.open(options, directory.toString()));
    } catch (RocksDBException e) {
      close();
      throw failure(e);
    }
  }

  /** A cache allocates only as it fills, so it is oversized to hold stale versions too. */
  private static Peer.Terms termsFor(long memtableSize, long dataSize) {
    return new Peer.Terms(memtableSize, GIB + 3 * dataSize, false);
  }

  /** Returns RocksDB's checked exception as an unchecked one. */
  public static IllegalStateException failure(RocksDBException cause) {
    return new IllegalStateException("RocksDB failed.", cause);
  }

  /** Returns the database. The caller must not close it. */
  public RocksDB db() {
    return db;
  }

  /** Returns the options of its writes. The caller must not close them. */
  public WriteOptions writeOptions() {
    return writes;
  }

  /** Returns the value of {@code key}, or null when it is absent. */
  public byte @Nullable [] get(byte[] key) {
    try {
      return db.get(key);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  /** Sets the value of {@code key}. */
  public void put(byte[] key, byte[] value) {
    try {
      db.put(writes, key, value);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  /** Flushes, and waits until no background work is due. The Java API can only poll for that. */
  public void settle() {
    try (FlushOptions flush = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
      db.flush(flush);
      for (int polls = 0; polls < MAX_IDLE_POLLS && isBusy(); polls = isRunning() ? 0 : polls + 1) {
        if (db.getLongProperty("rocksdb.background-errors") > 0) {
          throw new IllegalStateException("RocksDB failed. See " + directory.resolve("LOG") + ".");
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  /**
   * Returns the bytes written to the log, tables, blob files and manifest since opening. They come
   * from counters that RocksDB always keeps: a {@code Statistics} object would slow it down.
   */
  public long bytesWritten() {
    try {
      Map<String, String> family = db.getMapProperty("rocksdb.cfstats");
      double files =
          number(family, "compaction.Sum.WriteGB") + number(family, "compaction.Sum.WblobGB");
      double log = number(db.getMapProperty("rocksdb.dbstats"), "db.wal_bytes_written");
      return Math.round(files * GIB + log) + db.getLiveFiles(false).manifestFileSize;
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  /**
   * Returns whether background work is running or due. It checks for pending compactions twice,
   * since between two checks a job may start, or may finish and make another one due.
   */
  private boolean isBusy() throws RocksDBException {
    return db.getLongProperty("rocksdb.compaction-pending") > 0
        || isRunning()
        || db.getLongProperty("rocksdb.compaction-pending") > 0;
  }

  private boolean isRunning() throws RocksDBException {
    return db.getLongProperty("rocksdb.num-running-flushes") > 0
        || db.getLongProperty("rocksdb.num-running-compactions") > 0;
  }

  /**
   * Enables blob files, their garbage collection, and the blob cache, without which each read is a
   * system call. The Java API has no setter for that cache, so it is set through a property.
   */
  private static ColumnFamilyOptions withBlobs(long cacheSize) {
    Properties cache = new Properties();
    cache.setProperty("blob_cache", Long.toString(cacheSize));
    return ColumnFamilyOptions.getColumnFamilyOptionsFromProps(cache)
        .setEnableBlobFiles(true)
        .setEnableBlobGarbageCollection(true)
        .setMinBlobSize(MIN_BLOB_SIZE);
  }

  private static double number(Map<String, String> statistics, String name) {
    return Double.parseDouble(Objects.requireNonNull(statistics.get(name), name));
  }

  private <T extends AbstractNativeReference> T own(T resource) {
    owned.push(resource);
    return resource;
  }
}
