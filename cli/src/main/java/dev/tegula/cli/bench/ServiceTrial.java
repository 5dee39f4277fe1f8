package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.ycsb.WriteTotals;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import site.ycsb.generator.ZipfianGenerator;

/**
 * Runs the workloads of one {@link Scenario} in turn on one store, from one thread. Each but the
 * first starts from the tree that the last has left, as a service's work would.
 */
final class ServiceTrial {
  private static final int ROWS = 50;
  private static final byte[] END = {-1};

  /** The store is overwritten this many times, so that its garbage has reached a steady state. */
  private static final int OVERWRITES = 5;

  /** The shares of a workload's operations that are gets and scans. The rest are puts. */
  private record Mix(String name, double gets, double scans) {}

  private static final Mix LOAD = new Mix("load", 0, 0.0001);
  private static final Mix WRITE_HEAVY = new Mix("write-heavy", 0.1, 0.0001);
  private static final Mix READ_HEAVY = new Mix("read-heavy", 0.95, 0.0001);
  private static final Mix SCAN_HEAVY = new Mix("scan-heavy", 0, 0.95);
  private static final Mix READS = new Mix("reads", 0.9, 0.1);
  private static final Mix GETS = new Mix("gets", 1, 0);
  private static final Mix SCANS = new Mix("scans", 0, 1);

  private final Trial trial;
  private final Scenario scenario;
  private final TrialEngine store;
  private final ServiceRecords records;
  private final SplittableRandom random = new SplittableRandom(1);
  private final @Nullable ZipfianGenerator ranks;
  private final List<WorkloadResult> results = new ArrayList<>();

  private long present;
  private long liveBytes;
  private long puts;
  private long slowestPut;
  private long peakBytes;

  /**
   * The totals from which write amplification is measured. They are not reset for each workload,
   * since a short one may include no compaction or many.
   */
  private WriteTotals since = new WriteTotals(0, 0);

  private ServiceTrial(Trial trial, Scenario scenario, TrialEngine store) {
    this.trial = trial;
    this.scenario = scenario;
    this.store = store;
    this.records = new ServiceRecords(scenario);
    this.ranks =
        scenario.keys() == Scenario.Keys.ZIPFIAN ? new ZipfianGenerator(records.count) : null;
  }

  static List<WorkloadResult> run(Trial trial, Scenario scenario, Path directory) {
    try (TrialEngine store = TrialEngine.open(trial, directory, scenario.bytes())) {
      return new ServiceTrial(trial, scenario, store).run();
    } catch (UnsupportedOperationException e) {
      WorkloadResult.Name name =
          new WorkloadResult.Name(scenario.name() + " " + LOAD.name, trial.label());
      return List.of(
          WorkloadResult.notApplicable(
              name,
              trial.peer() == null ? "it cannot scan a range" : String.valueOf(e.getMessage())));
    }
  }

  private List<WorkloadResult> run() {
    // A time series is never overwritten, so its load is its write-heavy work.
    boolean appends = scenario.keys() == Scenario.Keys.SERIES;
    store
        .engine()
        .scan(new byte[0], END, 1, value -> {}); // An engine with no key order fails at once.
    measure(appends ? WRITE_HEAVY : LOAD, () -> puts < records.count, true);
    if (!appends) {
      since = store.engine().settle();
      measure(WRITE_HEAVY, () -> puts < (1 + OVERWRITES) * records.count, true);
    }
    if (trial.peerCache() == 0) {
      store.engine().scan(new byte[0], END, Integer.MAX_VALUE, value -> {});
    }
    measure(READ_HEAVY, during(scenario.seconds()), false);
    measure(SCAN_HEAVY, during(scenario.seconds()), false);
    if (scenario.readFirst() > 0) {
      for (BooleanSupplier going = during(scenario.readFirst()); going.getAsBoolean(); ) {
        operate(READS);
      }
      measure(GETS, during(scenario.seconds()), false);
      measure(SCANS, during(scenario.seconds()), false);
    }
    return results;
  }

  private static BooleanSupplier during(int seconds) {
    long end = System.nanoTime() + Duration.ofSeconds(seconds).toNanos();
    return () -> System.nanoTime() - end < 0;
  }

  /**
   * Times one workload. If {@code settles} is set, the time includes finishing its background work.
   */
  private void measure(Mix mix, BooleanSupplier going, boolean settles) {
    slowestPut = 0;
    peakBytes = 0;
    TimedRun run = new TimedRun(1, 0, done -> peakBytes = Math.max(peakBytes, store.diskBytes()));
    long start = System.nanoTime();
    run.runPasses(
        counted -> {
          for (; going.getAsBoolean(); counted.run()) {
            operate(mix);
          }
          if (settles) {
            store.engine().settle();
          }
        });
    double throughput = run.operations() * 1e9 / (System.nanoTime() - start);
    WriteTotals totals = store.engine().settle();
    boolean measuresBytes = totals.bytesWritten() > 0;
    long written = totals.bytesWritten() - since.bytesWritten();
    long userBytes = totals.userBytes() - since.userBytes();
    String workload = scenario.name() + " " + mix.name;
    results.add(
        WorkloadResult.builder(new WorkloadResult.Name(workload, trial.label()), throughput)
            .slowestPutMillis(slowestPut == 0 ? null : slowestPut / 1e6)
            .writeAmplification(measuresBytes ? (double) written / userBytes : null)
            .spaceAmplification(measuresBytes ? (double) store.diskBytes() / liveBytes : null)
            .peakSpaceAmplification(measuresBytes ? (double) peakBytes / liveBytes : null)
            .timeline(run.timeline)
            .build());
    System.out.printf(Locale.ROOT, "%s: %,.0f ops/s%n", workload, throughput);
  }

  private void operate(Mix mix) {
    double choice = present == 0 ? 1 : random.nextDouble();
    if (choice < mix.gets) {
      long number = chooseRecord();
      records.check(number, store.engine().get(records.key(number)));
    } else if (choice < mix.gets + mix.scans) {
      scan(chooseRecord());
    } else if (present < records.count || scenario.keys() == Scenario.Keys.SERIES) {
      liveBytes += records.size(present);
      put(present++);
    } else {
      put(chooseRecord());
    }
  }

  private long chooseRecord() {
    return ranks == null ? random.nextLong(present) : ranks.nextValue() % present;
  }

  private void put(long number) {
    byte[] key = records.key(number);
    byte[] value = records.value(number);
    long start = System.nanoTime();
    store.engine().put(key, value);
    slowestPut = Math.max(slowestPut, System.nanoTime() - start);
    puts++;
  }

  private void scan(long number) {
    int[] rows = {0};
    store
        .engine()
        .scan(
            records.key(number),
            END,
            ROWS,
            value -> {
              if (rows[0]++ == 0) {
                records.check(number, value);
              }
            });
    checkState(rows[0] > 0, "The scan missed its key.");
  }
}
