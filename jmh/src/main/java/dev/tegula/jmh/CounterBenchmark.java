package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Longs;
import dev.tegula.Codec;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.jmh.rocksdb.TunedRocksDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Merges into random counters, and gets of a counter that has been merged into many times. */
@State(Scope.Benchmark)
@Fork(1)
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class CounterBenchmark {
  private static final byte[] TEGULA_ONE = Codec.longs().encode(1L);
  private static final byte[] ROCKSDB_ONE = Longs.toByteArray(Long.reverseBytes(1));

  /** Tegula with the merger {@code sum}, or RocksDB with {@code uint64add}. */
  @Param({"tegula", "rocksdb"})
  public String engine;

  @Param({"1", "1000000"})
  public int counters;

  /** How many merges are made before the measurement. */
  @Param("1000000")
  public int merges;

  private final LongAdder added = new LongAdder();
  private Dataset data;
  private Path directory;
  private StoreAdapter reader;
  private Store store;
  private TunedRocksDb rocks;

  @Setup
  public void setUp() throws IOException, RocksDBException {
    data = new Dataset(counters, Long.BYTES);
    directory = Files.createTempDirectory("tegula-jmh-");
    if (engine.equals("tegula")) {
      store = Store.open(directory, Options.from(Map.of("merger", "sum")));
      reader = new TegulaAdapter(store);
    } else {
      checkArgument(engine.equals("rocksdb"), "There is no engine %s.", engine);
      rocks =
          new TunedRocksDb(
              directory,
              data.size(),
              (options, path) -> RocksDB.open(options.setMergeOperatorName("uint64add"), path));
      reader = new RocksDbAdapter(rocks);
    }
    for (int i = 0; i < merges; i++) {
      merge();
    }
  }

  @Benchmark
  public void merge() throws RocksDBException {
    if (store != null) {
      store.merge(data.presentKey(), TEGULA_ONE);
    } else {
      rocks.db().merge(rocks.writeOptions(), data.presentKey(), ROCKSDB_ONE);
    }
    added.increment();
  }

  @Benchmark
  public long getMerged() {
    return valueOf(data.presentKey());
  }

  private long valueOf(byte[] key) {
    byte[] value = reader.get(key);
    if (value == null) {
      return 0;
    }
    return store != null
        ? Codec.longs().decode(value)
        : Long.reverseBytes(Longs.fromByteArray(value));
  }

  @TearDown
  public void tearDown() throws IOException {
    try {
      long total = IntStream.range(0, counters).mapToLong(n -> valueOf(data.key(n))).sum();
      checkState(total == added.sum(), "The counters add up to %s, not %s.", total, added);
    } finally {
      reader.close();
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
    }
  }
}
