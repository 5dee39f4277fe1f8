package dev.tegula.cli.bench;

import com.google.gson.Gson;
import dev.tegula.cli.common.ChildJvm;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.WorkloadResult;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/**
 * Runs each trial in a new JVM, so that none inherits another's compiled code or heap.
 *
 * @param parent where the stores go
 * @param memory the limit on each JVM, if all have the same one
 */
public record TrialRunner(
    Workspace workspace,
    ChildJvm jvm,
    Path parent,
    MemoryCgroup.@Nullable Limit memory,
    PrintWriter err) {
  /** The exit code of a process that got SIGKILL, as one does that exceeds its memory limit. */
  private static final int KILLED = 137;

  /** LMDB's binding needs these flags to access the internals of direct buffers. */
  private static final List<String> LMDB_FLAGS =
      List.of(
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED");

  /**
   * Runs every trial {@code repeats} times, and returns the median run of each workload: by p99.9
   * latency at a fixed rate, and otherwise by throughput.
   */
  public List<WorkloadResult> run(List<Trial> trials, int repeats)
      throws IOException, InterruptedException {
    Map<WorkloadResult.Name, List<WorkloadResult>> runs = new LinkedHashMap<>();
    for (int n = 0; n < repeats * trials.size(); n++) {
      Trial trial = trials.get(n % trials.size());
      err.printf(
          Locale.ROOT,
          "[%d/%d] %s%n",
          n + 1,
          repeats * trials.size(),
          Printable.message(trial.label()));
      run(trial)
          .forEach(
              result -> runs.computeIfAbsent(result.name(), name -> new ArrayList<>()).add(result));
    }
    boolean paced = trials.get(0).work() instanceof Workloads work && work.rate() > 0;
    return runs.values().stream()
        .map(
            results ->
                results.stream()
                    .sorted(
                        Comparator.comparingDouble(
                            result ->
                                paced && result.p999Micros() != null
                                    ? result.p999Micros()
                                    : -result.throughput()))
                    .toList()
                    .get(results.size() / 2))
        .toList();
  }

  private List<WorkloadResult> run(Trial trial) throws IOException, InterruptedException {
    workspace.clear();
    Path scratch = workspace.newFolder(parent);
    Path results = scratch.resolve("results.json");
    Path spec = Files.writeString(scratch.resolve("trial.json"), trial.toJson());
    List<String> arguments = new ArrayList<>("lmdb".equals(trial.peer()) ? LMDB_FLAGS : List.of());
    arguments.addAll(trial.work().jvmOptions());
    arguments.addAll(
        List.of(
            TrialMain.class.getName(),
            spec.toString(),
            workspace.newFolder(parent).toString(),
            results.toString()));
    if (memory != null) {
      arguments.addAll(List.of(memory.group().toString(), Long.toString(memory.bytes())));
    }
    Process child = workspace.start(jvm.command(scratch, arguments));
    try (BufferedReader output = child.inputReader()) {
      output.lines().forEach(line -> err.println("      " + Printable.message(line)));
    } finally {
      // After Ctrl-C, report the interrupt and not the errors that it caused.
      workspace.checkOpen();
    }
    int exitCode = child.waitFor();
    if (exitCode == CommandException.INTERRUPTED) {
      throw CommandException.interrupted();
    } else if (exitCode != ExitCode.OK) {
      String message =
          "The trial of "
              + trial.label()
              + (memory != null && exitCode == KILLED
                  ? " was killed. It may need a larger --memory."
                  : " failed, as shown above.");
      throw exitCode == ExitCode.USAGE
          ? CommandException.usage(message)
          : CommandException.of(message);
    }
    return List.of(new Gson().fromJson(Files.readString(results), WorkloadResult[].class));
  }
}
