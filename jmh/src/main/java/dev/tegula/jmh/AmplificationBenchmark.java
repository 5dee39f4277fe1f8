package dev.tegula.jmh;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Cursor;
import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
import site.ycsb.generator.ZipfianGenerator;

/**
 * Write and space amplification on a small tree: memtables and tables of 1 MiB under a level 1 of
 * 10 MiB, which gives a gigabyte of data the depth that the papers measure.
 */
@State(Scope.Thread)
@Fork(1)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class AmplificationBenchmark {
  /** The cost of the load, measured once the store is idle. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Cost {
    /** Write amplification: bytes written to storage divided by the user's bytes. */
    public double write;

    /** Space amplification: bytes on disk divided by the bytes of live keys and values. */
    public double space;

    /** The peak space amplification, sampled after each MiB of keys and values. */
    public double peak;

    /** On zones, the size of the tables divided by the capacity of the zones that hold them. */
    public double fill;

    /**
     * This counter and those below are parts of the write amplification: zone cleaning, relocation,
     * and each {@link Stats.Route} of compaction output.
     */
    public double cleaning;

    public double relocation;
    public double kept;
    public double next;
    public double dumped;
    public double passed;
  }

  @Param({"adaptive", "leveled", "wokv", "wisckey"})
  public String strategy;

  /**
   * The key distribution. {@code distinct} and {@code sequential} write each key once in a pass.
   * {@code uniform} and {@code zipfian} (0.99) draw keys with repeats.
   */
  @Param("distinct")
  public String keys;

  @Param("1024")
  public int valueSize;

  @Param("1000000")
  public int records;

  /** The number of passes, each of {@code records} writes. */
  @Param("1")
  public int passes;

  /** More options, as {@code key=value} with spaces between, or {@code none}. */
  @Param("none")
  public String options;

  /** How many zones of 16 MiB to emulate and write with {@code BUFFERED}, or 0 for a directory. */
  @Param("0")
  public int zones;

  private Path directory;
  private Store store;

  @Setup(Level.Iteration)
  public void setUp() throws IOException {
    directory = Files.createTempDirectory("tegula-jmh-");
    Options.Builder builder =
        Options.builder()
            .strategy(strategy)
            .memtableSize(1 << 20)
            .tableSize(1 << 20)
            .levelBase(10 << 20);
    if (zones > 0) {
      builder
          .storage("emulated-zones")
          .zoneSize(16 << 20)
          .zoneCount(zones)
          .durability(Durability.BUFFERED);
    }
    store = Store.open(directory, TegulaAdapter.with(options, builder));
  }

  private LongUnaryOperator numbers() {
    return switch (keys) {
      case "distinct", "sequential" -> n -> n % records;
      case "uniform" -> n -> ThreadLocalRandom.current().nextInt(records);
      case "zipfian" -> {
        ZipfianGenerator ranks = new ZipfianGenerator(records);
        yield n -> ranks.nextValue();
      }
      default ->
          throw new IllegalArgumentException(
              "keys must be distinct, sequential, uniform or zipfian, not " + keys);
    };
  }

  @Benchmark
  public void smallTree(Cost cost) throws IOException {
    Dataset data = new Dataset(records, valueSize);
    LongUnaryOperator numbers = numbers();
    boolean sequential = keys.equals("sequential");
    long peak = 0;
    for (long n = 0; n < (long) passes * records; n++) {
      long number = numbers.applyAsLong(n);
      byte[] key = sequential ? Dataset.ascendingKey(number) : data.key(number);
      store.put(key, data.value(key));
      if (n % Math.max(1, (1 << 20) / (Dataset.KEY_SIZE + valueSize)) == 0) {
        peak = Math.max(peak, diskUse());
      }
    }
    store.flush();
    store.awaitIdle();
    account(store.stats(), cost);
    double live = (double) liveBytes(data);
    cost.space = diskUse() / live;
    cost.peak = Math.max(cost.space, peak / live);
  }

  private long diskUse() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private static void account(Stats stats, Cost cost) {
    double given = (double) stats.userBytes();
    cost.write = stats.writeAmplification();
    cost.cleaning = stats.bytesWritten(Stats.Cause.CLEANING) / given;
    cost.relocation = stats.bytesWritten(Stats.Cause.RELOCATION) / given;
    cost.kept = stats.bytesRouted(Stats.Route.KEPT) / given;
    cost.next = stats.bytesRouted(Stats.Route.NEXT) / given;
    cost.dumped = stats.bytesRouted(Stats.Route.DUMPED) / given;
    cost.passed = stats.bytesRouted(Stats.Route.PASSED) / given;
    long room =
        stats.zones().stream()
            .filter(zone -> zone.holds().stream().anyMatch(Placement.Table.class::isInstance))
            .mapToLong(Zone::capacity)
            .sum();
    long tables = IntStream.range(0, stats.levels()).mapToLong(stats::levelBytes).sum();
    cost.fill = room == 0 ? 0 : (double) tables / room;
  }

  private long liveBytes(Dataset data) {
    long bytes = 0;
    try (Cursor cursor = store.scanUnordered()) {
      while (cursor.next()) {
        bytes += Dataset.KEY_SIZE + data.checked(cursor.key(), cursor.value()).length;
      }
    }
    return bytes;
  }

  @TearDown(Level.Iteration)
  public void tearDown() throws IOException {
    store.close();
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
