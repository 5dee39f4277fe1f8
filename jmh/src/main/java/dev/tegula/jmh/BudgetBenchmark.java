package dev.tegula.jmh;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Budget;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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
 * Writes to many stores under one budget. Each iteration is an eighth of the writes, and ends by
 * printing the process's anonymous resident memory, as Linux tells it.
 */
@State(Scope.Thread)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"})
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = BudgetBenchmark.STEPS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class BudgetBenchmark {
  static final int STEPS = 8;

  @Param("64")
  public int stores;

  @Param("67108864")
  public long memory;

  @Param("4194304")
  public int records;

  /** More options, as {@code key=value} with spaces between, or {@code none}. */
  @Param("table.size=2M level.base=8M")
  public String options;

  private final List<Store> open = new ArrayList<>();
  private Dataset data;
  private Path directory;
  private int written;

  @Setup
  public void setUp() throws IOException {
    data = new Dataset(records, 1024);
    directory = Files.createTempDirectory("tegula-jmh-");
    Options shared = TegulaAdapter.with(options, Options.builder().budget(Budget.of(memory, 4)));
    IntStream.range(0, stores)
        .forEach(n -> open.add(Store.open(directory.resolve("store" + n), shared)));
  }

  @Benchmark
  public void eighth() {
    for (int end = written + records / STEPS; written < end; written++) {
      byte[] key = data.key(written);
      open.get(written % stores).put(key, data.value(key));
      if (written % 16 == 0) {
        int earlier = ThreadLocalRandom.current().nextInt(written + 1);
        data.checked(data.key(earlier), open.get(earlier % stores).get(data.key(earlier)));
      }
    }
  }

  @TearDown(Level.Iteration)
  public void report() throws IOException {
    Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("RssAnon") || line.startsWith("Threads"))
        .forEach(line -> System.out.print(line.replaceAll("\\s+", " ") + ", "));
  }

  @TearDown
  public void tearDown() throws IOException {
    open.forEach(Store::close);
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
