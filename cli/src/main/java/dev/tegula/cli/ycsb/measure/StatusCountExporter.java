package dev.tegula.cli.ycsb.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import site.ycsb.measurements.exporter.MeasurementsExporter;

/**
 * Receives YCSB's final report, sums its counts of each return status, and writes the {@link
 * PhaseMeasurement}.
 */
public final class StatusCountExporter implements MeasurementsExporter {
  private static final Set<String> CALLS = Set.of("READ", "SCAN", "UPDATE", "INSERT", "DELETE");
  private static final Set<String> SUCCESSES = Set.of("OK", "BATCHED_OK");
  private static final String RETURN = "Return=";

  private final OutputStream out;
  private final Map<String, Long> failures = new TreeMap<>();
  private long operations;

  /** Creates an exporter, as YCSB does when its threads have ended. */
  public StatusCountExporter(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(String section, String name, long count) {
    if (name.startsWith(RETURN)) {
      String status = name.substring(RETURN.length());
      if (!SUCCESSES.contains(status)) {
        failures.merge(section + " returned " + status, count, Long::sum);
      } else if (CALLS.contains(section)) {
        operations += count;
      }
    } else if (section.equals("READ-MODIFY-WRITE") && name.equals("Operations")) {
      operations -= count; // Each was counted twice, as a read and as an update.
    }
  }

  @Override
  public void write(String section, String name, int count) {
    write(section, name, (long) count);
  }

  @Override
  public void write(String section, String name, double value) {
    // These are rates and averages, which MeasurementInterval measures more precisely.
  }

  @Override
  public void close() throws IOException {
    try (out) {
      out.write(
          new Gson()
              .toJson(MeasurementInterval.CURRENT.measurement(operations, failures))
              .getBytes(UTF_8));
    }
  }
}
