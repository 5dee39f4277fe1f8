package dev.tegula.cli.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import com.google.gson.Gson;
import dev.tegula.StoreException;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.ycsb.WriteTotals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import site.ycsb.generator.ZipfianGenerator;

/** The main class of a trial's JVM. It prints its progress, and writes its results as JSON. */
public final class TrialMain {
  private static final long REPORT_NANOS = Duration.ofSeconds(5).toNanos();

  /**
   * Most workloads first run a quarter of their operations untimed, so that the JIT compiles their
   * code.
   */
  private static final int WARM_UP = 4;

  private final Trial trial;
  private final Path directory;
  private @Nullable TrialStore current;
  private boolean cached;
  private long reported = System.nanoTime();

  private TrialMain(Trial trial, Path directory) {
    this.trial = trial;
    this.directory = directory;
  }

  /**
   * Takes three arguments: the trial's JSON file, a directory for its stores, and the file to write
   * results to.
   */
  public static void main(String[] arguments) throws IOException {
    Workspace.haltWithParent();
    TrialMain driver =
        new TrialMain(
            new Gson().fromJson(Files.readString(Path.of(arguments[0])), Trial.class),
            Path.of(arguments[1]));
    List<WorkloadResult> results = new ArrayList<>();
    try {
      Scenario scenario = driver.trial.scenario();
      if (scenario != null) {
        results.addAll(ServiceTrial.run(driver.trial, scenario, driver.directory));
      } else {
        driver.warmUp();
        for (BenchWorkload workload : driver.trial.workloads()) {
          results.add(driver.measure(workload));
        }
      }
    } catch (IllegalArgumentException | StoreException e) {
      System.out.println(e.getMessage());
      System.exit(e instanceof StoreException ? ExitCode.SOFTWARE : ExitCode.USAGE);
    }
    driver.discard();
    Files.writeString(Path.of(arguments[2]), new Gson().toJson(results));
  }

  /**
   * Loads a small throwaway store so that the JIT compiles the write path, as it would have in a
   * long-running service. Peers are native code, or so slow to load that it makes no difference.
   */
  private void warmUp() throws IOException {
    if (trial.peer() == null && !trial.cold()) {
      Trial small = trial.scaledDown();
      current = new TrialStore(small, directory, false);
      new TimedRun(warmUpThreads(), 0, done -> {}).run(small.records(), current::put);
      current.engine.settle();
      discard();
    }
  }

  /** With more threads than cores, the JIT compiler would hardly get to run. */
  private int warmUpThreads() {
    return Math.min(trial.threads(), Runtime.getRuntime().availableProcessors());
  }

  private void discard() throws IOException {
    if (current != null) {
      current.close();
      current = null;
      MoreFiles.deleteDirectoryContents(directory, ALLOW_INSECURE);
    }
  }

  /** Returns an empty store for a fill workload, and a fully loaded store for any other. */
  private TrialStore storeFor(BenchWorkload workload) throws IOException {
    if (workload.fills()) {
      discard();
    }
    if (current == null) {
      current = new TrialStore(trial, directory, workload == BenchWorkload.FILLSEQ);
      cached = false;
      if (!workload.fills()) {
        new TimedRun(1, 0, done -> report("loading", done, trial.records()))
            .run(trial.records(), current::put);
        current.engine.settle();
      }
    }
    if (!workload.fills() && !cached && trial.peerCache() == 0) {
      current.warmCaches();
      cached = true;
    }
    return current;
  }

  private WorkloadResult measure(BenchWorkload workload) throws IOException {
    WorkloadResult.Name name = new WorkloadResult.Name(workload.toString(), trial.label());
    try {
      WorkloadResult result = measure(workload, name, storeFor(workload));
      System.out.printf(Locale.ROOT, "%s: %,.0f ops/s%n", workload, result.throughput());
      if (workload == BenchWorkload.DELETERANDOM) {
        discard();
      }
      return result;
    } catch (UnsupportedOperationException e) {
      return WorkloadResult.notApplicable(
          name, trial.peer() == null ? "it keeps no key order" : String.valueOf(e.getMessage()));
    }
  }

  private WorkloadResult measure(
      BenchWorkload workload, WorkloadResult.Name name, TrialStore store) {
    long count =
        switch (workload) {
          case FILLSEQ, FILLRANDOM -> trial.records();
          case READSEQ -> (long) trial.records() * trial.threads();
          case SEEKRANDOM -> trial.operations() / 10 + 1;
          default -> trial.operations();
        };
    LongConsumer operation = operation(workload, store);
    if (!workload.fills()
        && workload != BenchWorkload.READSEQ
        && workload != BenchWorkload.DELETERANDOM
        && !trial.cold()) {
      new TimedRun(warmUpThreads(), trial.rate(), done -> {}).run(count / WARM_UP, operation);
    }
    WriteTotals before = store.engine.settle();
    OptionalLong searched = store.tablesSearched();
    TimedRun run =
        new TimedRun(
            trial.threads(), trial.rate(), done -> report(workload.toString(), done, count));
    long start = System.nanoTime();
    if (workload == BenchWorkload.READSEQ) {
      run.runPasses(store::scan);
    } else {
      run.run(count, operation);
    }
    long end = System.nanoTime();
    WriteTotals after = store.engine.settle();
    double seconds = ((workload.fills() ? System.nanoTime() : end) - start) / 1e9;
    long given = after.userBytes() - before.userBytes();
    boolean gets = workload == BenchWorkload.READRANDOM || workload == BenchWorkload.READMISSING;
    return new WorkloadResult(
        name,
        null,
        run.operations() / seconds,
        run.micros(50),
        run.micros(99),
        run.micros(99.9),
        null,
        given == 0 || after.bytesWritten() == 0
            ? null
            : (double) (after.bytesWritten() - before.bytesWritten()) / given,
        gets && searched.isPresent()
            ? (double) (store.tablesSearched().orElseThrow() - searched.getAsLong()) / count
            : null,
        workload.writes() && workload != BenchWorkload.DELETERANDOM && after.bytesWritten() > 0
            ? store.spaceAmplification()
            : null,
        null,
        workload.writes() ? store.zoneUtilisation() : null,
        run.timeline);
  }

  private LongConsumer operation(BenchWorkload workload, TrialStore store) {
    LongSupplier any = () -> ThreadLocalRandom.current().nextInt(trial.records());
    return switch (workload) {
      case FILLSEQ, FILLRANDOM -> store::put;
      case OVERWRITE -> number -> store.put(any.getAsLong());
      case READRANDOM, READSEQ -> number -> store.get(any.getAsLong());
      case READMISSING -> number -> store.miss(any.getAsLong());
      case SEEKRANDOM -> number -> store.seek(any.getAsLong());
      case DELETERANDOM -> number -> store.delete(any.getAsLong());
      case MIXED -> mixed(store);
    };
  }

  /**
   * Returns the operation of the mixed workload. Its keys are drawn in advance, since drawing a
   * Zipfian number costs as much as a get.
   */
  private LongConsumer mixed(TrialStore store) {
    ZipfianGenerator ranks = new ZipfianGenerator(trial.records());
    int[] keys =
        IntStream.generate(() -> (int) (ranks.nextValue() % trial.records()))
            .limit(trial.operations())
            .toArray();
    return number -> {
      if (ThreadLocalRandom.current().nextBoolean()) {
        store.get(keys[(int) number]);
      } else {
        store.put(keys[(int) number]);
      }
    };
  }

  private void report(String what, long done, long count) {
    if (System.nanoTime() - reported >= REPORT_NANOS) {
      reported = System.nanoTime();
      System.out.printf(Locale.ROOT, "%s: %d%%%n", what, 100 * done / count);
    }
  }
}
