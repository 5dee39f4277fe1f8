package dev.tegula.cli.bench;

import com.google.gson.Gson;
import dev.tegula.StoreException;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.WorkloadResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.ExitCode;

/** The main class of a trial's JVM. It prints its progress, and writes its results as JSON. */
public final class TrialMain {
  private TrialMain() {}

  /**
   * Takes three arguments: the trial's JSON file, a directory for its stores, and the file to write
   * results to. Two more may give a memory cgroup to join, and its limit in bytes.
   */
  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    Workspace.haltWithParent();
    if (arguments.length > 3) {
      MemoryCgroup.join(Path.of(arguments[3]), Long.parseLong(arguments[4]));
    }
    Trial trial = Trial.fromJson(Files.readString(Path.of(arguments[0])));
    try {
      List<WorkloadResult> results = trial.work().run(trial, Path.of(arguments[1]));
      Files.writeString(Path.of(arguments[2]), new Gson().toJson(results));
    } catch (IllegalArgumentException | StoreException e) {
      System.out.println(e.getMessage());
      System.exit(e instanceof StoreException ? ExitCode.SOFTWARE : ExitCode.USAGE);
    }
  }
}
