package dev.tegula.cli.bench;

import dev.tegula.cli.report.WorkloadResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Some of db_bench's workloads, in order.
 *
 * @param text whether values are JSON
 * @param operations the operation count of each workload, except the fills and the full scan
 * @param rate the operations to start each second, or zero for no limit
 * @param cold whether to skip the JVM's warm-up
 */
record Workloads(
    List<BenchWorkload> list,
    int records,
    int valueSize,
    boolean text,
    int operations,
    int threads,
    int rate,
    boolean cold)
    implements Work {
  @Override
  public List<WorkloadResult> run(Trial trial, Path directory) throws IOException {
    return new WorkloadsTrial(trial, this, directory).run();
  }
}
