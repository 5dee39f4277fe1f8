package dev.tegula.cli.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.tegula.cli.report.TextTable;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.spi.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags and the table of {@code --matrix}, which runs work that is shaped like a service's. */
final class Matrix {
  @Option(
      names = "--matrix",
      arity = "0..1",
      paramLabel = "KEYS/VALUES,...",
      fallbackValue = "zipfian/100,uniform/mixed,series/100,uniform/1K",
      description =
          "Run write-, read- and scan-heavy work on each of these stores. Keys are uniform, zipfian or series, and values a size or mixed. Default: ${FALLBACK-VALUE}.")
  private @Nullable String names;

  @Option(
      names = "--data",
      paramLabel = "SIZE",
      description = "With --matrix, the size of each store's keys and values. Default: 1G.")
  private String data = "1G";

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description =
          "With --matrix, how long the read- and scan-heavy workloads each run. Default: 10.")
  private int seconds = 10;

  @Option(
      names = "--read-first",
      paramLabel = "SECONDS",
      description =
          "With --matrix, add a last stage that reads for SECONDS, and then times gets and scans separately.")
  private int readFirst;

  boolean isChosen() {
    return names != null;
  }

  List<Scenario> scenarios() {
    checkArgument(seconds > 0, "--seconds must be at least 1.");
    checkArgument(readFirst >= 0, "--read-first must not be negative.");
    long bytes = Setting.size("--data", 0, 64 << 10, 1L << 40).parse(data);
    return Splitter.on(',')
        .trimResults()
        .splitToStream(requireNonNull(names))
        .distinct()
        .map(name -> Scenario.parse(name, bytes, seconds, readFirst))
        .toList();
  }

  /**
   * Returns the headings, and then a row for each result. Each row gives its throughput divided by
   * that of the fastest peer on the same workload.
   */
  static List<List<String>> table(List<WorkloadResult> results, List<String> peers) {
    Map<String, Double> fastest =
        results.stream()
            .filter(result -> peers.contains(result.name().store()) && result.throughput() > 0)
            .collect(
                Collectors.toMap(
                    result -> result.name().workload(), WorkloadResult::throughput, Math::max));
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Work",
            "Store",
            "Ops/s",
            "To best peer",
            "Write amp",
            "Peak space",
            "Slowest put (ms)"));
    for (WorkloadResult result : results) {
      WorkloadResult.Name name = result.name();
      Double peer = fastest.get(name.workload());
      rows.add(
          result.notApplicable() != null
              ? List.of(name.workload(), name.store(), "not applicable: " + result.notApplicable())
              : List.of(
                  name.workload(),
                  name.store(),
                  TextTable.cell(result.throughput(), 0),
                  TextTable.cell(peer == null ? null : result.throughput() / peer, 2),
                  TextTable.cell(result.writeAmplification(), 2),
                  TextTable.cell(result.peakSpaceAmplification(), 2),
                  TextTable.cell(result.slowestPutMillis(), 0)));
    }
    return rows;
  }
}
