package dev.tegula.jmh;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Keyspace;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.AuxCounters;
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
 * What keyspaces cost: a settled load that is spread over them, and the memory and threads of idle
 * ones.
 */
@State(Scope.Thread)
@Fork(1)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 2)
@Measurement(iterations = 5)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class KeyspaceBenchmark {
  /** How many keyspaces are written in turn. Zero stands for the default one alone. */
  @Param({"0", "1", "16"})
  public int keyspaces;

  @Param("3000000")
  public int records;

  /** What the keyspaces have added to the process. JMH sums these over iterations. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Added {
    public double mebibytes;
    public int threads;
  }

  private Dataset data;
  private Path directory;
  private Store store;

  @Setup(Level.Iteration)
  public void setUp() throws IOException {
    data = new Dataset(records, 100);
    directory = Files.createTempDirectory("tegula-jmh-");
    store = Store.open(directory);
  }

  private void write(int count) {
    Keyspace[] targets =
        keyspaces == 0
            ? new Keyspace[] {store}
            : IntStream.range(0, keyspaces)
                .mapToObj(n -> store.keyspace("keyspace " + n))
                .toArray(Keyspace[]::new);
    for (int n = 0; n < count; n++) {
      byte[] key = data.key(n);
      targets[n % targets.length].put(key, data.value(key));
    }
    data.checked(data.key(0), targets[0].get(data.key(0)));
  }

  private void settle() {
    store.flush();
    store.awaitIdle();
  }

  @Benchmark
  public void spread() {
    write(records);
    settle();
  }

  /** Writes one key to each. The memory is the greater of that before and after the flush. */
  @Benchmark
  @Warmup(iterations = 0)
  @Measurement(iterations = 1)
  public void idle(Added added) {
    store.put(data.key(0), data.key(0));
    settle();
    long memory = memory();
    int threads = ManagementFactory.getThreadMXBean().getThreadCount();
    write(Math.max(1, keyspaces));
    long unflushed = memory();
    settle();
    added.mebibytes = (Math.max(unflushed, memory()) - memory) / (double) (1 << 20);
    added.threads = ManagementFactory.getThreadMXBean().getThreadCount() - threads;
  }

  /** Returns the live heap, with direct and mapped memory. */
  private static long memory() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  @TearDown(Level.Iteration)
  public void tearDown() throws IOException {
    store.close();
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
