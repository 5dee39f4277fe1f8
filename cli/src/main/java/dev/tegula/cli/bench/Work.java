package dev.tegula.cli.bench;

import dev.tegula.cli.report.WorkloadResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What a trial does to its engine. An implementation is a record, which reaches the trial's JVM as
 * JSON.
 */
public interface Work {
  /** Does the work in an empty directory, and prints its progress. */
  List<WorkloadResult> run(Trial trial, Path directory) throws IOException;

  /** Returns the options that its JVM needs. */
  default List<String> jvmOptions() {
    return List.of();
  }
}
