package dev.tegula.cli.ycsb;

import com.google.gson.GsonBuilder;
import dev.tegula.cli.report.TextTable;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.cli.ycsb.measure.PhaseMeasurement;
import dev.tegula.cli.ycsb.measure.PhaseMeasurement.Settling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The results of a run. The names of these records' components are the keys of the JSON. */
record YcsbReport(String java, List<Row> phases, List<Omission> notApplicable) {
  private static final List<String> HEADINGS =
      List.of("Phase", "Ops/s", "p50 (us)", "p99 (us)", "p99.9 (us)", "Settle (s)", "Write amp");

  record Omission(String name, String reason) {}

  record Row(
      String name,
      String binding,
      Map<String, String> options,
      int records,
      int threads,
      long operations,
      double seconds,
      double throughput,
      double p50Micros,
      double p99Micros,
      double p999Micros,
      @Nullable Double settleSeconds,
      @Nullable Long userBytes,
      @Nullable Long bytesWritten,
      @Nullable Double writeAmplification) {

    static Row of(Phase phase, PhaseMeasurement measurement) {
      WorkloadProperties settings = phase.settings();
      Settling settling = measurement.settling();
      return new Row(
          phase.name(),
          settings.binding(),
          settings.storeOptions(),
          settings.records(),
          Math.min(settings.threads(), phase.operations()),
          measurement.operations(),
          measurement.seconds(),
          measurement.throughput(),
          measurement.latency().p50(),
          measurement.latency().p99(),
          measurement.latency().p999(),
          settling == null ? null : settling.seconds(),
          settling == null ? null : settling.totals().userBytes(),
          settling == null ? null : settling.totals().bytesWritten(),
          measurement.writeAmplification());
    }

    private List<String> cells() {
      return List.of(
          name,
          TextTable.cell(throughput, 0),
          TextTable.cell(p50Micros, 2),
          TextTable.cell(p99Micros, 2),
          TextTable.cell(p999Micros, 2),
          TextTable.cell(settleSeconds, 2),
          TextTable.cell(writeAmplification, 2));
    }

    private WorkloadResult result() {
      String store =
          options.getOrDefault("strategy", binding.substring(binding.lastIndexOf('.') + 1));
      return WorkloadResult.builder(new WorkloadResult.Name(name, store), throughput)
          .latencyMicros(p50Micros, p99Micros, p999Micros)
          .writeAmplification(writeAmplification)
          .build();
    }
  }

  String toJson() {
    return new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(this);
  }

  List<List<String>> cells() {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    phases.forEach(phase -> rows.add(phase.cells()));
    notApplicable.forEach(each -> rows.add(List.of(each.name, "not applicable: " + each.reason)));
    return rows;
  }

  List<WorkloadResult> results() {
    return phases.stream().map(Row::result).toList();
  }
}
