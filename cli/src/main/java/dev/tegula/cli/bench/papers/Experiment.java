package dev.tegula.cli.bench.papers;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.bench.Work;
import dev.tegula.cli.report.WorkloadResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A load of distinct keys in random order, from one thread, and the reads that follow it.
 *
 * @param stages the numbers of records at which the store settles and is measured, ascending
 * @param gets how many gets follow each stage
 * @param scannedRows how many rows a range query reads after the last stage
 * @param deletedPercent if it is set, this share of the first stage's records is deleted just
 *     before the second
 * @param cgroup the directory of the control group in which to run, if there is one
 * @param memory that group's limit
 */
record Experiment(
    int valueSize,
    List<Integer> stages,
    int gets,
    int scannedRows,
    int deletedPercent,
    @Nullable String cgroup,
    long memory)
    implements Work {
  /** Returns a load with no reads and no limit on memory. */
  static Experiment load(int valueSize, List<Integer> stages) {
    return new Experiment(valueSize, stages, 0, 0, 0, null, 0);
  }

  Experiment thenReading(int getCount, int rows) {
    return new Experiment(valueSize, stages, getCount, rows, deletedPercent, cgroup, memory);
  }

  Experiment deleting(int share) {
    return new Experiment(valueSize, stages, gets, scannedRows, share, cgroup, memory);
  }

  Experiment within(@Nullable String group, long limit) {
    return new Experiment(valueSize, stages, gets, scannedRows, deletedPercent, group, limit);
  }

  int records() {
    return stages.get(stages.size() - 1);
  }

  /** Returns the name of a workload's result after a stage. */
  String nameOf(String workload, int stage) {
    return stage == stages.size() - 1 ? workload : workload + " at " + stages.get(stage);
  }

  @Override
  public List<WorkloadResult> run(Trial trial, Path directory) throws IOException {
    return ExperimentTrial.run(trial, this, directory);
  }

  /**
   * The heap is touched before the JVM joins the control group, so that the limit is all for the
   * store.
   */
  @Override
  public List<String> jvmOptions() {
    return List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
  }
}
