package dev.tegula.cli.ycsb;

import com.google.gson.Gson;
import dev.tegula.cli.common.ChildJvm;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.ycsb.measure.PhaseMain;
import dev.tegula.cli.ycsb.measure.PhaseMeasurement;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ExitCode;

/**
 * Runs each phase in a new JVM, since the YCSB client keeps static state and ends by exiting.
 * Success is judged from the operation counts, since the client exits with 0 even after errors.
 */
final class PhaseRunner {
  private final Workspace workspace;
  private final ChildJvm jvm;
  private final PhaseProgress progress;

  PhaseRunner(Workspace workspace, ChildJvm jvm, PhaseProgress progress) {
    this.workspace = workspace;
    this.jvm = jvm;
    this.progress = progress;
  }

  /** Returns the measurement of a phase in which every operation ran and succeeded. */
  PhaseMeasurement run(Phase phase, PhaseFiles files) throws IOException, InterruptedException {
    progress.starting(phase);
    ClientLog log = new ClientLog();
    int exitCode;
    try {
      files.prepare(phase);
      exitCode = follow(workspace.start(command(phase, files)), phase, log);
    } finally {
      // After Ctrl-C, report the interrupt and not the errors that it caused.
      workspace.checkOpen();
    }

    String failed = "Phase " + phase.name() + " failed: ";
    if (exitCode == CommandException.INTERRUPTED) {
      throw CommandException.interrupted();
    } else if (exitCode == ExitCode.USAGE) {
      throw CommandException.usage(log.excerpt().strip());
    } else if (exitCode != ExitCode.OK || !Files.exists(files.measurement())) {
      String how = exitCode == ExitCode.OK ? "early" : "with exit code " + exitCode;
      throw CommandException.of(failed + "the client stopped " + how + "." + log.excerpt());
    }
    PhaseMeasurement measurement =
        new Gson().fromJson(Files.readString(files.measurement()), PhaseMeasurement.class);
    List<String> faults = faults(phase, measurement);
    if (!faults.isEmpty()) {
      throw CommandException.of(failed + String.join("; ", faults) + "." + log.excerpt());
    }
    progress.finished(measurement);
    return measurement;
  }

  private ProcessBuilder command(Phase phase, PhaseFiles files) {
    return jvm.command(
        files.scratch(),
        PhaseMain.arguments(
            phase.settings().binding(), phase.load(), files.properties(), files.measurement()));
  }

  private int follow(Process client, Phase phase, ClientLog log)
      throws IOException, InterruptedException {
    try (BufferedReader output = client.inputReader()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        progress.clientPrinted(line);
        log.accept(line).ifPresent(done -> progress.reached(phase, done));
      }
    }
    return client.waitFor();
  }

  private static List<String> faults(Phase phase, PhaseMeasurement measurement) {
    List<String> faults = new ArrayList<>();
    measurement
        .failures()
        .forEach(
            (what, count) -> faults.add(what + (count == 1 ? " once" : " " + count + " times")));
    if (measurement.operations() < (phase.isTimed() ? 1 : phase.operations())) {
      faults.add(measurement.operations() + " of " + phase.operations() + " operations succeeded");
    }
    return faults;
  }
}
