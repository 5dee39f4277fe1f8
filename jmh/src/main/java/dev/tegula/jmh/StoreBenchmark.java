package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.jmh.StoreAdapter.Rows;
import dev.tegula.jmh.rocksdb.TunedRocksDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The parameters that every benchmark of a whole store takes, and the store that they describe. */
@State(Scope.Benchmark)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public abstract class StoreBenchmark {
  static final byte[] FIRST_KEY = {};

  /** {@code tegula}, {@code rocksdb}, or {@code rocksdb-blobs} for values of 1 KiB and more. */
  @Param({"tegula", "rocksdb"})
  public String engine;

  /** Tegula's option of the same name. */
  @Param("adaptive")
  public String strategy;

  /** Tegula's option of the same name. */
  @Param("directory")
  public String storage;

  /** Tegula's option of the same name. */
  @Param("logged")
  public String durability;

  /** More of Tegula's options, as {@code key=value} with spaces between, or {@code none}. */
  @Param("none")
  public String options;

  @Param("100")
  public int valueSize;

  @Param("2000000")
  public int records;

  Dataset data;
  StoreAdapter store;
  private Path directory;

  /** Opens an empty store under {@code java.io.tmpdir}. */
  final void create() throws IOException {
    data = new Dataset(records, valueSize);
    directory = Files.createTempDirectory("tegula-jmh-");
    try {
      store = open();
    } catch (RuntimeException e) {
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
      throw e;
    }
  }

  /** Puts every record, one at a time, and waits until the store is idle. */
  final void load() {
    for (int number = 0; number < records; number++) {
      byte[] key = data.key(number);
      store.put(key, data.value(key));
    }
    store.settle();
  }

  /** Checks that the store holds the records, in order. This fills its caches too. */
  final void verify() {
    int found = 0;
    try (Rows rows = store.all()) {
      for (byte[] previous = FIRST_KEY; rows.next(); found++) {
        byte[] key = rows.key();
        checkState(
            !store.isOrdered() || Arrays.compareUnsigned(previous, key) < 0,
            "The keys are out of order.");
        data.checked(key, rows.value());
        previous = key;
      }
    }
    checkState(found == records, "The store holds %s records, not %s.", found, records);
  }

  final void destroy() throws IOException {
    try {
      store.close();
    } finally {
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
    }
  }

  private StoreAdapter open() {
    return switch (engine) {
      case "tegula" -> openTegula();
      case "rocksdb" -> openRocksDb(false);
      case "rocksdb-blobs" -> openRocksDb(true);
      default ->
          throw new IllegalArgumentException(
              "engine must be tegula, rocksdb or rocksdb-blobs, not " + engine);
    };
  }

  private StoreAdapter openTegula() {
    String memtableSize = Long.toString(TunedRocksDb.DEFAULT_MEMTABLE_SIZE);
    Map<String, String> chosen =
        Map.of(
            "strategy",
            strategy,
            "storage",
            storage,
            "durability",
            durability,
            "memtable.size",
            memtableSize);
    return new TegulaAdapter(
        Store.open(directory, TegulaAdapter.with(options, Options.from(chosen).toBuilder())));
  }

  private StoreAdapter openRocksDb(boolean blobs) {
    checkArgument(
        !blobs || valueSize >= TunedRocksDb.MIN_BLOB_SIZE,
        "rocksdb-blobs needs a valueSize of at least %s",
        TunedRocksDb.MIN_BLOB_SIZE);
    return new RocksDbAdapter(
        new TunedRocksDb(directory, TunedRocksDb.DEFAULT_MEMTABLE_SIZE, data.size(), blobs));
  }
}
