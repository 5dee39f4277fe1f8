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

  /** Starts the result of a workload that ran at {@code throughput} operations a second. */
  public static Builder builder(Name name, double throughput) {
    return new Builder(name, throughput);
  }

  /** Returns the result of a workload that the store cannot run. */
  public static WorkloadResult notApplicable(Name name, String reason) {
    Builder result = builder(name, 0);
    result.notApplicable = reason;
    return result.build();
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

  /** Collects a workload's measurements. Those that are never set stay null or empty. */
  public static final class Builder {
    private final Name name;
    private final double throughput;
    private @Nullable String notApplicable;
    private @Nullable Double p50Micros;
    private @Nullable Double p99Micros;
    private @Nullable Double p999Micros;
    private @Nullable Double slowestPutMillis;
    private @Nullable Double writeAmplification;
    private @Nullable Double readAmplification;
    private @Nullable Double spaceAmplification;
    private @Nullable Double peakSpaceAmplification;
    private @Nullable Double zoneUtilisation;
    private @Nullable Io io;
    private List<Sample> timeline = List.of();

    private Builder(Name name, double throughput) {
      this.name = name;
      this.throughput = throughput;
    }

    public Builder latencyMicros(
        @Nullable Double p50, @Nullable Double p99, @Nullable Double p999) {
      p50Micros = p50;
      p99Micros = p99;
      p999Micros = p999;
      return this;
    }

    public Builder slowestPutMillis(@Nullable Double value) {
      slowestPutMillis = value;
      return this;
    }

    public Builder writeAmplification(@Nullable Double value) {
      writeAmplification = value;
      return this;
    }

    public Builder readAmplification(@Nullable Double value) {
      readAmplification = value;
      return this;
    }

    public Builder spaceAmplification(@Nullable Double value) {
      spaceAmplification = value;
      return this;
    }

    public Builder peakSpaceAmplification(@Nullable Double value) {
      peakSpaceAmplification = value;
      return this;
    }

    public Builder zoneUtilisation(@Nullable Double value) {
      zoneUtilisation = value;
      return this;
    }

    public Builder io(Io value) {
      io = value;
      return this;
    }

    public Builder timeline(List<Sample> value) {
      timeline = value;
      return this;
    }

    public WorkloadResult build() {
      return new WorkloadResult(
          name,
          notApplicable,
          throughput,
          p50Micros,
          p99Micros,
          p999Micros,
          slowestPutMillis,
          writeAmplification,
          readAmplification,
          spaceAmplification,
          peakSpaceAmplification,
          zoneUtilisation,
          io,
          timeline);
    }
  }
}
