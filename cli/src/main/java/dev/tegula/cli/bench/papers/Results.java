package dev.tegula.cli.bench.papers;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import dev.tegula.cli.report.TextTable;
import dev.tegula.cli.report.WorkloadResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The results of experiments, by trial. A stage counts from zero, and the default is the last. */
final class Results {
  private final Map<WorkloadResult.Name, WorkloadResult> byName;

  Results(List<WorkloadResult> results) {
    byName = Maps.uniqueIndex(results, WorkloadResult::name);
  }

  private WorkloadResult find(Trial trial, String workload) {
    return requireNonNull(byName.get(new WorkloadResult.Name(workload, trial.label())));
  }

  private static Experiment experimentOf(Trial trial) {
    return (Experiment) trial.work();
  }

  WorkloadResult load(Trial trial) {
    return find(trial, ExperimentTrial.LOAD);
  }

  WorkloadResult load(Trial trial, int stage) {
    return find(trial, experimentOf(trial).nameOf(ExperimentTrial.LOAD, stage));
  }

  WorkloadResult gets(Trial trial) {
    return find(trial, ExperimentTrial.GET);
  }

  WorkloadResult gets(Trial trial, int stage) {
    return find(trial, experimentOf(trial).nameOf(ExperimentTrial.GET, stage));
  }

  double loadRatio(Trial trial, Trial baseline) {
    return load(trial).throughput() / load(baseline).throughput();
  }

  double getRatio(Trial trial, Trial baseline) {
    return gets(trial).throughput() / gets(baseline).throughput();
  }

  double scanRatio(Trial trial, Trial baseline) {
    return find(trial, ExperimentTrial.SCAN).throughput()
        / find(baseline, ExperimentTrial.SCAN).throughput();
  }

  /** Returns the records a second of one stage alone. */
  double rateDuring(Trial trial, int stage) {
    return find(trial, experimentOf(trial).nameOf(ExperimentTrial.STAGE, stage)).throughput();
  }

  /** Returns the bytes that a load wrote for the given causes, divided by the user's bytes. */
  static double written(WorkloadResult load, String... causes) {
    Map<String, Double> all = requireNonNull(load.io()).writtenByCause();
    return Stream.of(causes).mapToDouble(cause -> all.getOrDefault(cause, 0.0)).sum();
  }

  /** Returns a chart of what some trials wrote, by cause. */
  Figure causes(List<String> names, List<Trial> trials) {
    return new Figure(
        "Bytes written for each user byte",
        Kind.STACKED_BARS,
        names,
        List.of(
            Series.of("Log", trials, trial -> written(load(trial), "log")),
            Series.of("Flush", trials, trial -> written(load(trial), "flush")),
            Series.of(
                "Compaction", trials, trial -> written(load(trial), "compaction", "relocation")),
            Series.of("Cleaning", trials, trial -> written(load(trial), "cleaning")),
            Series.of("Other", trials, trial -> written(load(trial), "manifest", "padding"))));
  }

  /** Returns rows that show how well the baseline agrees with each peer. */
  List<Claim> agreement(Trial baseline, List<Trial> peers) {
    List<Claim> claims = new ArrayList<>();
    for (Trial peer : peers) {
      String against = " of the baseline, against " + peer.peer();
      claims.add(new Claim("Load" + against, "-", times(loadRatio(baseline, peer))));
      claims.add(new Claim("Gets" + against, "-", times(getRatio(baseline, peer))));
      claims.add(
          new Claim(
              "Write amplification" + against,
              "-",
              number(load(baseline).writeAmplification())
                  + ", "
                  + number(load(peer).writeAmplification())));
    }
    return claims;
  }

  static String number(@Nullable Double value) {
    return TextTable.cell(value, 2);
  }

  static String times(double ratio) {
    return number(ratio) + "x";
  }

  static String percent(double share) {
    return TextTable.cell(100 * share, 0) + "%";
  }
}
