package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.gson.GsonBuilder;
import dev.tegula.Options;
import dev.tegula.cli.bench.device.ModelledProvider;
import dev.tegula.cli.bench.papers.Papers;
import dev.tegula.cli.common.ChildJvm;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.HtmlReport;
import dev.tegula.cli.report.TextTable;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.spi.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code tegula bench}. */
@Command(
    name = "bench",
    description = "Runs db_bench's workloads on temporary stores and prints one table.")
public final class BenchCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "The workloads to run, in order. Default: ${COMPLETION-CANDIDATES}.")
  private List<BenchWorkload> workloads = List.of(BenchWorkload.values());

  @Option(
      names = {"--strategies", "--strategy"},
      split = ",",
      paramLabel = "NAME",
      description = "The compaction strategies to compare. Default: adaptive.")
  private List<String> strategies = List.of();

  @Option(
      names = "--storage",
      split = ",",
      paramLabel = "KIND",
      description =
          "The storage to run on: directory, emulated-zones or modelled. Default: directory.")
  private List<String> storages = List.of();

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "NAME",
      description =
          "Other engines to compare with. The peer disk only appends to a file. These need --classpath: rocksdb, rocksdb-universal, rocksdb-blobs, leveldb, lmdb and mvstore.")
  private List<String> peers = List.of();

  @Option(
      names = "--value-sizes",
      split = ",",
      paramLabel = "SIZE",
      description = "The value sizes to compare, such as 100,4K. Default: 100.")
  private List<String> valueSizes = List.of("100");

  @Option(names = "--text", description = "Use compressible JSON values instead of random bytes.")
  private boolean text;

  @Option(
      names = "--threads",
      split = ",",
      paramLabel = "N",
      description = "The numbers of client threads to compare. Default: 1.")
  private List<Integer> threads = List.of(1);

  @Option(
      names = "--records",
      paramLabel = "N",
      description = "The number of records in each store. Default: 1000000.")
  private int records = 1_000_000;

  @Option(
      names = "--operations",
      paramLabel = "N",
      description =
          "The number of operations in each workload, except the fills and readseq. seekrandom runs a tenth as many. Default: the same as --records.")
  private @Nullable Integer operations;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Start N operations a second, and measure latency from each scheduled start.")
  private int rate;

  @Option(
      names = "--repeat",
      paramLabel = "N",
      description = "Run everything N times, and show the medians.")
  private int repeats = 1;

  @Option(
      names = "--peer-cache",
      paramLabel = "SIZE",
      description =
          "Limit each peer's cache to SIZE, and skip cache warm-up for every engine. Default: large enough for all the data.")
  private String peerCache = "0";

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "Limit each trial's memory to SIZE, page cache included. This needs the right to make a Linux cgroup.")
  private String memory = "0";

  @Option(
      names = "--cold",
      description = "Skip the JVM's warm-up, so that JIT compilation is timed too.")
  private boolean cold;

  @Option(
      names = "-o",
      paramLabel = "KEY=VALUE",
      description = "A store option. Peers use only memtable.size, durability and compression.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to put the temporary stores. What is already there is left alone.")
  private Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(names = "--json", description = "Print JSON in place of the table.")
  private boolean json;

  @Mixin private Matrix matrix = new Matrix();
  @Mixin private Papers papers = new Papers();
  @Mixin private ChildJvm jvm = new ChildJvm();
  @Mixin private HtmlReport htmlReport = new HtmlReport();

  /** Creates the command, for picocli to fill in. */
  public BenchCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandLine command = requireNonNull(spec).commandLine();
    List<Trial> trials;
    long memoryLimit;
    try {
      memoryLimit = size("--memory", memory, Long.MAX_VALUE);
      trials = trials();
    } catch (IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }

    htmlReport.requireWritable();
    try (Workspace workspace = Workspace.open()) {
      TrialRunner runner =
          new TrialRunner(
              workspace,
              jvm,
              directory,
              memoryLimit == 0 ? null : limit(workspace, memoryLimit),
              command.getErr());
      if (papers.isChosen()) {
        Papers.Report report =
            papers.run(hasAny("--records") ? records : null, operations, peers, runner, repeats);
        print(report.results(), report.table(), 3);
        htmlReport.writePapers(command, report.table(), report.findings());
      } else {
        List<WorkloadResult> results = byWorkload(runner.run(trials, repeats));
        List<List<String>> table =
            matrix.isChosen() ? Matrix.table(results, peers) : WorkloadResult.table(results);
        print(results, table, 2);
        htmlReport.write(command, table, results);
      }
    }
    return ExitCode.OK;
  }

  private static MemoryCgroup.Limit limit(Workspace workspace, long bytes) {
    try {
      return new MemoryCgroup.Limit(MemoryCgroup.createFor(workspace), bytes);
    } catch (IOException e) {
      throw CommandException.usage("make the cgroup that --memory needs", e);
    }
  }

  private static List<WorkloadResult> byWorkload(List<WorkloadResult> results) {
    List<String> order =
        results.stream().map(result -> result.name().workload()).distinct().toList();
    return results.stream()
        .sorted(Comparator.comparingInt(result -> order.indexOf(result.name().workload())))
        .toList();
  }

  private void print(List<WorkloadResult> results, List<List<String>> table, int textColumns) {
    requireNonNull(spec)
        .commandLine()
        .getOut()
        .println(
            json
                ? new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(results)
                : TextTable.of(table, textColumns));
  }

  /** Checks the flags, and returns the trials. The papers plan their own. */
  private List<Trial> trials() {
    int count = operations == null ? records : operations;
    checkArgument(
        records > 0 && count > 0 && repeats > 0 && Collections.min(threads) > 0,
        "--records, --operations, --repeat and --threads must be at least 1.");
    checkArgument(rate >= 0, "--rate must not be negative.");
    long cache = size("--peer-cache", peerCache, Long.MAX_VALUE);
    List<Integer> sizes =
        valueSizes.stream().map(each -> (int) size("--value-sizes", each, 256 << 20)).toList();
    checkArgument(
        Collections.min(sizes) >= Long.BYTES,
        "--value-sizes must be at least 8, so that reads can be checked.");
    checkArgument(
        Set.copyOf(workloads).size() == workloads.size(), "--workloads names a workload twice.");
    checkArgument(
        !options.containsKey("log.directory"),
        "Each trial needs a fresh store, so log.directory cannot be set.");
    checkArgument(papers.isChosen() || !hasAny("--quick"), "--quick needs --papers.");
    if (matrix.isChosen()) {
      checkArgument(
          !hasAny(
              "--papers",
              "--workloads",
              "--value-sizes",
              "--text",
              "--threads",
              "--records",
              "--operations",
              "--rate",
              "--cold"),
          "--matrix chooses its own workloads and records. Size them with --data and --seconds.");
      return matrixTrials(cache);
    }
    checkArgument(
        !hasAny("--data", "--seconds", "--read-first"),
        "--data, --seconds and --read-first need --matrix.");
    if (papers.isChosen()) {
      checkArgument(
          !hasAny(
              "--workloads",
              "--strategies",
              "--storage",
              "--value-sizes",
              "--text",
              "--threads",
              "--rate",
              "--cold",
              "--memory",
              "-o"),
          "--papers chooses its own workloads, stores and options.");
      papers.check(peers);
      return List.of();
    }
    List<Trial> trials = new ArrayList<>();
    for (int valueSize : sizes) {
      for (int threadCount : threads) {
        String suffix =
            (valueSizes.size() > 1 ? ", " + valueSize + " B" : "")
                + (threads.size() > 1
                    ? ", " + threadCount + (threadCount == 1 ? " thread" : " threads")
                    : "");
        for (Candidate each : candidates()) {
          trials.add(
              new Trial(
                  each.label + suffix,
                  each.peer,
                  each.options,
                  cache,
                  new Workloads(
                      workloads, records, valueSize, text, count, threadCount, rate, cold)));
        }
      }
    }
    return trials;
  }

  private List<Trial> matrixTrials(long peerCache) {
    List<Trial> trials = new ArrayList<>();
    for (Scenario scenario : matrix.scenarios()) {
      for (Candidate each : candidates()) {
        trials.add(new Trial(each.label, each.peer, each.options, peerCache, scenario));
      }
    }
    return trials;
  }

  private boolean hasAny(String... flags) {
    return Stream.of(flags)
        .anyMatch(requireNonNull(spec).commandLine().getParseResult()::hasMatchedOption);
  }

  private static long size(String flag, String text, long max) {
    return Setting.size(flag, 0, 0, max).parse(text);
  }

  private record Candidate(String label, @Nullable String peer, Map<String, String> options) {}

  private List<Candidate> candidates() {
    List<Candidate> all = new ArrayList<>();
    stores().forEach((label, chosen) -> all.add(new Candidate(label, null, chosen)));
    peers.forEach(peer -> all.add(new Candidate(peer, peer, options)));
    return all;
  }

  /**
   * Returns the store options for each combination of strategy and storage, keyed by its label in
   * the results.
   */
  private Map<String, Map<String, String>> stores() {
    Map<String, Map<String, String>> stores = new LinkedHashMap<>();
    for (String strategy :
        strategies.isEmpty() ? List.of(options.getOrDefault("strategy", "adaptive")) : strategies) {
      Options.Builder chosen = Options.from(options).toBuilder().strategy(strategy);
      for (String storage : storages.isEmpty() ? List.of("") : storages) {
        Map<String, String> all =
            (storage.isEmpty() ? chosen : chosen.storage(storage)).build().asMap();
        String place =
            ModelledProvider.NAME.equals(all.get("storage"))
                ? "modelled "
                    + all.getOrDefault(
                        ModelledProvider.MODEL.key(), ModelledProvider.MODEL.defaultValue())
                : storage;
        stores.put(place.isEmpty() ? strategy : strategy + " on " + place, all);
      }
    }
    return stores;
  }
}
