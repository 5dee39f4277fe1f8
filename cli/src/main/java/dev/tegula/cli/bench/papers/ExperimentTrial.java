package dev.tegula.cli.bench.papers;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.Stats;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.cli.bench.MemoryCgroup;
import dev.tegula.cli.bench.TimedRun;
import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.bench.TrialEngine;
import dev.tegula.cli.bench.device.ModelledProvider;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import dev.tegula.ycsb.WriteTotals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Runs one {@link Experiment}. The figures of a load count from its start, and include the time to
 * settle.
 */
final class ExperimentTrial {
  static final String LOAD = "fillrandom";
  static final String STAGE = "last stage of fillrandom";
  static final String GET = "readrandom";
  static final String SCAN = "readseq";

  private static final long WARM_UP_BYTES = 64 << 20;
  private static final byte[] FIRST = {};
  private static final byte[] END = HexFormat.of().parseHex("ff".repeat(Dataset.KEY_SIZE + 1));

  private final Trial trial;
  private final Experiment experiment;
  private final TrialEngine opened;
  private final Dataset data;
  private final List<WorkloadResult> results = new ArrayList<>();
  private Consumer<WorkloadResult> progress = result -> {};
  private int loaded;
  private long loadNanos;

  private ExperimentTrial(Trial trial, Experiment experiment, Path directory) {
    this.trial = trial;
    this.experiment = experiment;
    this.data = new Dataset(experiment.records(), experiment.valueSize());
    this.opened = TrialEngine.open(trial, directory, data.size());
  }

  static List<WorkloadResult> run(Trial trial, Experiment experiment, Path directory)
      throws IOException {
    if (trial.peer() == null && !isModelled(trial)) {
      // A small run first has the JIT compile the code, as it would have early in the paper's
      // hours.
      int records =
          (int) Math.min(experiment.records(), WARM_UP_BYTES / (experiment.valueSize() + 50));
      Experiment small =
          Experiment.load(experiment.valueSize(), List.of(records))
              .thenReading(experiment.gets(), Math.min(records, experiment.scannedRows()));
      new ExperimentTrial(trial, small, directory).run();
      MoreFiles.deleteDirectoryContents(directory, ALLOW_INSECURE);
    }
    if (experiment.cgroup() != null) {
      MemoryCgroup.join(Path.of(experiment.cgroup()), experiment.memory());
    }
    ExperimentTrial real = new ExperimentTrial(trial, experiment, directory);
    real.progress =
        result ->
            System.out.printf(
                Locale.ROOT, "%s: %,.0f ops/s%n", result.name().workload(), result.throughput());
    return real.run();
  }

  private static boolean isModelled(Trial trial) {
    return ModelledProvider.NAME.equals(trial.options().get("storage"));
  }

  private List<WorkloadResult> run() {
    try (opened) {
      int last = experiment.stages().size() - 1;
      for (int stage = 0; stage <= last; stage++) {

        load(stage);
        if (experiment.gets() > 0) {
          new TimedRun(1, 0, done -> {}).run(experiment.gets() / 4, number -> get());
          read(experiment.nameOf(GET, stage), run -> run.run(experiment.gets(), number -> get()));
        }
      }
      if (experiment.scannedRows() > 0) {
        read(SCAN, run -> run.runPasses(this::scan));
      }
      return results;
    }
  }

  /**
   * Deletes records evenly from all that were written, so that every value file has the same share
   * of garbage.
   */
  private void delete(int share) {
    for (long number = 0; number < loaded && share > 0; number++) {
      if (number * share / 100 < (number + 1) * share / 100) {
        opened.engine().delete(data.key(number));
      }
    }
  }

  private void load(int stage) {
    long start = System.nanoTime();
    if (stage == 1) {
      delete(experiment.deletedPercent());
    }
    int first = loaded;
    loaded = experiment.stages().get(stage);
    boolean ordered = opened.store() == null || opened.store().isOrdered();
    TimedRun run = new TimedRun(1, 0, done -> {});
    run.run(
        loaded - first,
        number -> {
          byte[] key = data.key(first + number);
          opened.engine().put(key, data.value(key));
          if (ordered && number % TrialEngine.PUTS_PER_SEEK == 0) {
            opened.engine().scan(FIRST, END, 1, value -> {});
          }
        });
    WriteTotals totals = opened.engine().settle();
    long nanos = System.nanoTime() - start;
    loadNanos += nanos;
    if (experiment.stages().size() > 1) {
      results.add(
          WorkloadResult.builder(
                  new WorkloadResult.Name(experiment.nameOf(STAGE, stage), trial.label()),
                  (loaded - first) * 1e9 / nanos)
              .build());
    }

    Stats stats = opened.store() == null ? null : opened.store().stats();
    Map<String, Double> causes = new LinkedHashMap<>();
    List<Zone> zones = List.of();
    if (stats != null) {
      for (Stats.Cause cause : Stats.Cause.values()) {
        causes.put(
            cause.name().toLowerCase(Locale.ROOT),
            (double) stats.bytesWritten(cause) / stats.userBytes());
      }
      zones =
          stats.zones().stream()
              .filter(zone -> zone.holds().stream().anyMatch(Placement.Table.class::isInstance))
              .toList();
    }
    double occupied =
        zones.isEmpty() ? opened.diskBytes() : zones.stream().mapToLong(Zone::capacity).sum();
    add(
        WorkloadResult.builder(
                new WorkloadResult.Name(experiment.nameOf(LOAD, stage), trial.label()),
                loaded * 1e9 / loadNanos)
            .latencyMicros(run.micros(50), run.micros(99), run.micros(99.9))
            .writeAmplification((double) totals.bytesWritten() / totals.userBytes())
            .spaceAmplification(occupied / new Dataset(loaded, data.valueSize()).size())
            .zoneUtilisation(
                zones.isEmpty() ? null : zones.stream().mapToLong(Zone::live).sum() / occupied)
            .io(new WorkloadResult.Io(isModelled(trial), causes, null, null))
            .timeline(run.timeline)
            .build());
  }

  private void get() {
    byte[] key = data.key(ThreadLocalRandom.current().nextInt(loaded));
    data.checked(key, opened.engine().get(key));
  }

  private void scan(Runnable eachRow) {
    opened
        .engine()
        .scan(
            FIRST,
            END,
            experiment.scannedRows(),
            value -> {
              checkState(
                  value.length == data.valueSize(), "The scan returned a value of the wrong size.");
              eachRow.run();
            });
  }

  private void read(String workload, Consumer<TimedRun> reads) {
    TimedRun run = new TimedRun(1, 0, done -> {});
    Optional<DeviceReads> before =
        isModelled(trial) ? Optional.empty() : DeviceReads.under(opened.directory());
    long start = System.nanoTime();
    reads.accept(run);
    long nanos = System.nanoTime() - start;
    double count = run.operations();
    DeviceReads device =
        before
            .flatMap(
                earlier -> DeviceReads.under(opened.directory()).map(now -> now.minus(earlier)))
            .orElse(null);
    add(
        WorkloadResult.builder(
                new WorkloadResult.Name(workload, trial.label()), count * 1e9 / nanos)
            .latencyMicros(run.micros(50), run.micros(99), run.micros(99.9))
            .io(
                new WorkloadResult.Io(
                    isModelled(trial),
                    Map.of(),
                    device == null ? null : device.count() / count,
                    device == null ? null : device.bytes() / count))
            .timeline(run.timeline)
            .build());
  }

  private void add(WorkloadResult result) {
    results.add(result);
    progress.accept(result);
  }
}
