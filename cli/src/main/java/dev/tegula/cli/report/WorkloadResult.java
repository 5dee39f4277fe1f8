package dev.tegula.cli.report;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one workload measured on one store. The names of the components are the keys of the JSON,
 * and what was not measured is null or empty.
 *
 * @param notApplicable why it could not run, if it could not
 * @param readAmplification the tables searched for each get
 * @param timeline how the throughput varied
 */
public record WorkloadResult(
    Name name,
    @Nullable String notApplicable,
    double throughput,
    @Nullable Double p50Micros,
    @Nullable Double p99Micros,
    @Nullable Double p999Micros,
    @Nullable Double slowestPutMillis,
    @Nullable Double writeAmplification,
    @Nullable Double readAmplification,
    @Nullable Double spaceAmplification,
    @Nullable Double peakSpaceAmplification,
    @Nullable Double zoneUtilisation,
    @Nullable Io io,
    List<Sample> timeline) {
  /**
   * What reached the device.
   *
   * @param modelled whether the device was a model, and so the throughput is modelled too
   * @param writtenByCause the write amplification, by the lower-case name of each cause
   * @param deviceReads the reads that the machine's drive completed for each operation
   * @param deviceReadBytes their size, for each operation
   */
  public record Io(
      boolean modelled,
      Map<String, Double> writtenByCause,
      @Nullable Double deviceReads,
      @Nullable Double deviceReadBytes) {}

  /** Identifies a result. */
  public record Name(String workload, String store) {}

  /** The throughput in the sampling interval that ended {@code seconds} into the run. */
  public record Sample(double seconds, double throughput) {}

  public static WorkloadResult notApplicable(Name name, String reason) {
    return new WorkloadResult(
        name, reason, 0, null, null, null, null, null, null, null, null, null, null, List.of());
  }

  public static WorkloadResult ofThroughput(Name name, double throughput) {
    return new WorkloadResult(
        name,
        null,
        throughput,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        List.of());
  }

  /** Returns headings, and then the cells of each result. */
  public static List<List<String>> table(List<WorkloadResult> results) {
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
    return Stream.concat(Stream.of(headings), results.stream().map(WorkloadResult::cells)).toList();
  }

  private List<String> cells() {
    if (notApplicable != null) {
      return List.of(name.workload, name.store, "not applicable: " + notApplicable);
    }
    return List.of(
        name.workload,
        name.store,
        TextTable.cell(throughput, 0),
        TextTable.cell(p50Micros, 2),
        TextTable.cell(p99Micros, 2),
        TextTable.cell(p999Micros, 2),
        TextTable.cell(writeAmplification, 2),
        TextTable.cell(readAmplification, 2),
        TextTable.cell(spaceAmplification, 2));
  }
}
