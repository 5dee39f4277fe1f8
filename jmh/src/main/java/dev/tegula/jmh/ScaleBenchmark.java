package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Cursor;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Timeout;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Loads very many small records in a small heap. Each iteration is one tenth of the load, so the
 * series shows whether it slows as the store grows. At the end every record is read back.
 */
@State(Scope.Thread)
@Fork(value = 1, jvmArgsAppend = "-Xmx256m")
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = ScaleBenchmark.STEPS)
@Timeout(time = 2, timeUnit = TimeUnit.HOURS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class ScaleBenchmark {
  static final int STEPS = 10;
  private static final int GETS = 1_000_000;

  @Param("lsm-trie")
  public String strategy;

  @Param("100000000")
  public int records;

  @Param("8")
  public int valueSize;

  /** More options, as {@code key=value} with spaces between, or {@code none}. */
  @Param("none")
  public String options;

  private Dataset data;
  private Path directory;
  private Store store;
  private long idleMemory;
  private int loaded;

  @Setup
  public void setUp() throws IOException {
    data = new Dataset(records, valueSize);
    directory = Files.createTempDirectory("tegula-jmh-");
    store =
        Store.open(directory, TegulaAdapter.with(options, Options.builder().strategy(strategy)));
    idleMemory = memory();
  }

  /**
   * Returns the heap and direct memory in use. This excludes mapped files, and so the filters in
   * them.
   */
  private long memory() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory();
  }

  @Benchmark
  public void tenth() {
    for (long end = Math.min(records, (long) loaded + records / STEPS); loaded < end; loaded++) {
      byte[] key = data.key(loaded);
      store.put(key, data.value(key));
    }
  }

  @TearDown
  public void tearDown() throws IOException {
    try (Store closing = store) {
      closing.flush();
      closing.awaitIdle();
      readBack();
    } finally {
      MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
    }
  }

  private void readBack() {
    long seen = 0;
    try (Cursor cursor = store.scanUnordered()) {
      for (; cursor.next(); seen++) {
        data.checked(cursor.key(), cursor.value());
      }
    }
    checkState(seen == loaded, "The store holds %s records, not %s.", seen, loaded);
    int gets = Math.min(GETS, loaded);
    long start = System.nanoTime();
    for (int i = 0; i < gets; i++) {
      byte[] key = data.key(ThreadLocalRandom.current().nextInt(loaded));
      data.checked(key, store.get(key));
    }
    double rate = gets * 1e9 / (System.nanoTime() - start);
    System.out.printf(
        Locale.ROOT,
        "%nRead back %,d records. %,.0f gets a second, %.4f bytes of memory a key, write amplification %.2f.%n",
        seen,
        rate,
        (double) (memory() - idleMemory) / loaded,
        store.stats().writeAmplification());
  }
}
