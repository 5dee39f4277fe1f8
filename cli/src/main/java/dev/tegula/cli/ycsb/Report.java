package dev.tegula.cli.ycsb;

import com.google.common.base.Strings;
import com.google.gson.GsonBuilder;
import dev.tegula.cli.ycsb.probe.Measurement;
import dev.tegula.cli.ycsb.probe.Measurement.Settling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The results of a run. The names of these records' components are the keys of the JSON. */
record Report(String java, List<Row> phases, List<Omission> notApplicable) {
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

    static Row of(Phase phase, Measurement measurement) {
      Settings settings = phase.settings();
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
          cell(throughput, 0),
          cell(p50Micros, 2),
          cell(p99Micros, 2),
          cell(p999Micros, 2),
          cell(settleSeconds, 2),
          cell(writeAmplification, 2));
    }

    private static String cell(@Nullable Double value, int decimals) {
      return value == null ? "-" : String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }
  }

  String toJson() {
    return new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(this);
  }

  String toTable() {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    phases.forEach(phase -> rows.add(phase.cells()));
    StringBuilder layout = new StringBuilder();
    for (int column = 0; column < HEADINGS.size(); column++) {
      layout.append(column == 0 ? "%-" : "  %").append(width(rows, column)).append('s');
    }
    List<String> lines = new ArrayList<>();
    rows.forEach(row -> lines.add(layout.toString().formatted(row.toArray())));
    notApplicable.forEach(
        each ->
            lines.add(
                Strings.padEnd(each.name, width(rows, 0), ' ')
                    + "  not applicable: "
                    + each.reason));
    return String.join(System.lineSeparator(), lines);
  }

  private static int width(List<List<String>> rows, int column) {
    return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
  }
}
