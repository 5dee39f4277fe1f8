package dev.tegula.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one workload measured on one store. The names of the components are the keys of the JSON,
 * and what was not measured is null or empty.
 *
 * @param notApplicable why it could not run, if it could not
 * @param micros the 50th, 99th and 99.9th percentiles of latency
 * @param readAmplification the tables searched for each get
 * @param timeline pairs of seconds since the start, and the operations a second just before
 */
public record Result(
    Name name,
    @Nullable String notApplicable,
    double throughput,
    List<Double> micros,
    @Nullable Double writeAmplification,
    @Nullable Double readAmplification,
    @Nullable Double spaceAmplification,
    @Nullable Double zoneUtilisation,
    List<List<Double>> timeline) {
  /** What sets a result apart. */
  public record Name(String workload, String store) {}

  public static Result notApplicable(Name name, String reason) {
    return new Result(name, reason, 0, List.of(), null, null, null, null, List.of());
  }

  /** Returns headings, and then the cells of each result. */
  public static List<List<String>> table(List<Result> results) {
    List<String> headings =
        List.of(
            "Workload",
            "Store",
            "Ops/s",
            "p50 (us)",
            "p99 (us)",
            "p99.9 (us)",
            "Write amp",
            "Read amp",
            "Space amp");
    return Stream.concat(Stream.of(headings), results.stream().map(Result::cells)).toList();
  }

  private List<String> cells() {
    if (notApplicable != null) {
      return List.of(name.workload, name.store, "not applicable: " + notApplicable);
    }
    List<String> cells =
        new ArrayList<>(List.of(name.workload, name.store, Table.cell(throughput, 0)));
    IntStream.range(0, 3)
        .forEach(i -> cells.add(Table.cell(micros.isEmpty() ? null : micros.get(i), 2)));
    cells.addAll(
        List.of(
            Table.cell(writeAmplification, 2),
            Table.cell(readAmplification, 2),
            Table.cell(spaceAmplification, 2)));
    return cells;
  }
}
