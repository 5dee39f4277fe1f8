package dev.tegula.cli.ycsb.measure;

import dev.tegula.ycsb.WriteTotals;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a phase's JVM hands back, as JSON.
 *
 * @param operations how many operations succeeded; a read-modify-write is one
 * @param failures how often each kind of operation returned each bad status
 * @param seconds the time from when every thread was ready until the last had finished
 * @param latency of the calls to the binding
 * @param settling null if the binding cannot settle
 */
public record PhaseMeasurement(
    long operations,
    Map<String, Long> failures,
    double seconds,
    Latency latency,
    @Nullable Settling settling) {

  /** Percentiles in microseconds. */
  public record Latency(double p50, double p99, double p999) {}

  /**
   * The time that flushes and compactions took to finish after the last operation, and the bytes
   * written by then.
   */
  public record Settling(double seconds, WriteTotals totals) {}

  /** Returns the operations per second. */
  public double throughput() {
    return operations / seconds;
  }

  /** Returns null if nothing was written or the binding does not say. */
  public @Nullable Double writeAmplification() {
    if (settling == null || settling.totals().userBytes() == 0) {
      return null;
    }
    return (double) settling.totals().bytesWritten() / settling.totals().userBytes();
  }
}
