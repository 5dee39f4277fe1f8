package dev.tegula.cli.bench;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.ycsb.WriteTotals;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.generator.ZipfianGenerator;

/** Runs db_bench's workloads in turn, on a store that is loaded as each needs. */
final class WorkloadsTrial {
  private static final long REPORT_NANOS = Duration.ofSeconds(5).toNanos();

  /**
   * Most workloads first run a quarter of their operations untimed, so that the JIT compiles their
   * code.
   */
  private static final int WARM_UP = 4;

  private static final long WARM_UP_BYTES = 150 << 20;

  private final Trial trial;
  private final Workloads work;
  private final Path directory;
  private @Nullable TrialStore current;
  private boolean cached;
  private long reported = System.nanoTime();

  WorkloadsTrial(Trial trial, Workloads work, Path directory) {
    this.work = work;
    this.trial = trial;
    this.directory = directory;
  }

  List<WorkloadResult> run() throws IOException {
    List<WorkloadResult> results = new ArrayList<>();
    warmUp();
    for (BenchWorkload workload : work.list()) {
      results.add(measure(workload));
    }
    discard();
    return results;
  }

  /**
   * Loads a small throwaway store so that the JIT compiles the write path, as it would have in a
   * long-running service. Peers are native code, or so slow to load that it makes no difference.
   */
  private void warmUp() throws IOException {
    if (trial.peer() == null && !work.cold()) {
      Map<String, String> small = new HashMap<>(trial.options());
      small.putAll(
          Map.of(
              "memtable.size",
              "8M",
              "table.size",
              "4M",
              "level.base",
              "32M",
              "values.segment",
              "16M"));
      small.keySet().removeAll(List.of("zone.size", "zone.count"));
      int records = (int) Math.min(work.records(), WARM_UP_BYTES / (work.valueSize() + 50) + 1);
      current =
          new TrialStore(
              new Trial(trial.label(), null, small, 0, work),
              new Dataset(records, work.valueSize(), work.text()),
              directory,
              false);
      new TimedRun(warmUpThreads(), 0, done -> {}).run(records, current::put);
      current.engine.settle();
      discard();
    }
  }

  /** With more threads than cores, the JIT compiler would hardly get to run. */
  private int warmUpThreads() {
    return Math.min(work.threads(), Runtime.getRuntime().availableProcessors());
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
      Dataset data = new Dataset(work.records(), work.valueSize(), work.text());
      current = new TrialStore(trial, data, directory, workload == BenchWorkload.FILLSEQ);
      cached = false;
      if (!workload.fills()) {
        new TimedRun(1, 0, done -> report("loading", done, work.records()))
            .run(work.records(), current::put);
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
          case FILLSEQ, FILLRANDOM -> work.records();
          case READSEQ -> (long) work.records() * work.threads();
          case SEEKRANDOM -> work.operations() / 10 + 1;
          default -> work.operations();
        };
    LongConsumer operation = operation(workload, store);
    if (!workload.fills()
        && workload != BenchWorkload.READSEQ
        && workload != BenchWorkload.DELETERANDOM
        && !work.cold()) {
      new TimedRun(warmUpThreads(), work.rate(), done -> {}).run(count / WARM_UP, operation);
    }
    WriteTotals before = store.engine.settle();
    OptionalLong searched = store.tablesSearched();
    TimedRun run =
        new TimedRun(work.threads(), work.rate(), done -> report(workload.toString(), done, count));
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
    return WorkloadResult.builder(name, run.operations() / seconds)
        .latencyMicros(run.micros(50), run.micros(99), run.micros(99.9))
        .writeAmplification(
            given == 0 || after.bytesWritten() == 0
                ? null
                : (double) (after.bytesWritten() - before.bytesWritten()) / given)
        .readAmplification(
            gets && searched.isPresent()
                ? (double) (store.tablesSearched().orElseThrow() - searched.getAsLong()) / count
                : null)
        .spaceAmplification(
            workload.writes() && workload != BenchWorkload.DELETERANDOM && after.bytesWritten() > 0
                ? store.spaceAmplification()
                : null)
        .zoneUtilisation(workload.writes() ? store.zoneUtilisation() : null)
        .timeline(run.timeline)
        .build();
  }

  private LongConsumer operation(BenchWorkload workload, TrialStore store) {
    LongSupplier any = () -> ThreadLocalRandom.current().nextInt(work.records());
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
    ZipfianGenerator ranks = new ZipfianGenerator(work.records());
    int[] keys =
        IntStream.generate(() -> (int) (ranks.nextValue() % work.records()))
            .limit(work.operations())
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
