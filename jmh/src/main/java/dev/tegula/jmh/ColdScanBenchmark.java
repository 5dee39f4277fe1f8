package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The time to scan, or get, values that were loaded in random order and are not in the page cache.
 * It evicts the store's files with GNU {@code dd}, so it needs Linux.
 */
@State(Scope.Thread)
@Fork(1)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 3)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class ColdScanBenchmark {
  private static final int KEYS = 100;

  /** The option {@code values.prefetch}. */
  @Param({"0", "16"})
  public int prefetch;

  @Param({"mapped", "positional"})
  public String readMode;

  @Param("4096")
  public int valueSize;

  @Param("250000")
  public int records;

  @Param("25000")
  public int rows;

  private Dataset data;
  private Path directory;
  private Store store;

  @Setup
  public void load() throws IOException {
    data = new Dataset(records, valueSize);
    directory = Files.createTempDirectory("tegula-jmh-");
    try (Store loading = Store.open(directory, Options.builder().strategy("wisckey").build())) {
      for (int number = 0; number < records; number++) {
        byte[] key = data.key(number);
        loading.put(key, data.value(key));
      }
      loading.compact();
    }
  }

  @Setup(Level.Iteration)
  public void openCold() throws IOException, InterruptedException {
    for (Path file : MoreFiles.listFiles(directory)) {
      Process evict =
          new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0", "status=none")
              .inheritIO()
              .start();
      checkState(evict.waitFor() == 0, "Could not evict %s from the page cache.", file);
    }
    store =
        Store.open(
            directory, Options.builder().valuesPrefetch(prefetch).readMode(readMode).build());
  }

  @Benchmark
  public void coldScan() {
    try (Cursor cursor = store.scan(KeyRange.all())) {
      for (int row = 0; row < rows; row++) {
        checkState(cursor.next(), "The rows ended early.");
        data.checked(cursor.key(), cursor.value());
      }
    }
  }

  /**
   * Gets {@code rows} random keys, a hundred at a time. Without prefetching, this is equivalent to
   * a loop of gets.
   */
  @Benchmark
  public void coldGetAll() {
    for (int row = 0; row < rows; row += KEYS) {
      List<byte[]> keys = Stream.generate(data::presentKey).limit(KEYS).toList();
      List<byte @Nullable []> values = store.getAll(keys);
      for (int i = 0; i < KEYS; i++) {
        data.checked(keys.get(i), values.get(i));
      }
    }
  }

  @TearDown(Level.Iteration)
  public void close() {
    store.close();
  }

  @TearDown
  public void delete() throws IOException {
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
