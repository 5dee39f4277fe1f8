package dev.tegula.cli.ycsb;

import dev.tegula.cli.ycsb.measure.PhaseMeasurement;
import java.io.PrintWriter;
import java.util.Locale;

/** Tells the user how the run is going, in whole lines that suit a terminal and a log alike. */
final class PhaseProgress {
  private final PrintWriter err;
  private final int phases;
  private final boolean verbose;
  private int started;

  PhaseProgress(PrintWriter err, int phases, boolean verbose) {
    this.err = err;
    this.phases = phases;
    this.verbose = verbose;
  }

  void starting(Phase phase) {
    String unit = phase.load() ? "records" : "operations";
    err.printf(
        Locale.ROOT,
        "[%d/%d] %s: %,d %s%n",
        ++started,
        phases,
        phase.name(),
        phase.operations(),
        unit);
  }

  void reached(Phase phase, long operations) {
    if (operations < phase.operations()) {
      err.printf(Locale.ROOT, "      %d%%%n", 100 * operations / phase.operations());
    }
  }

  void finished(PhaseMeasurement result) {
    err.printf(
        Locale.ROOT, "      %,.0f ops/s for %.2f s%n", result.throughput(), result.seconds());
  }

  void clientPrinted(String line) {
    if (verbose) {
      err.println(line);
    }
  }
}
