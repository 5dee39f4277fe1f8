package dev.tegula.cli.ycsb.measure;

import dev.tegula.cli.ycsb.measure.PhaseMeasurement.Latency;
import dev.tegula.cli.ycsb.measure.PhaseMeasurement.Settling;
import dev.tegula.ycsb.EmbeddedClient;
import dev.tegula.ycsb.WriteTotals;
import java.util.Map;
import java.util.concurrent.Phaser;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import site.ycsb.DB;

/**
 * The timed part of a phase. It starts when every thread has initialised its binding and ends when
 * the last has finished its operations, so it excludes opening and closing the store.
 *
 * <p>Every thread must be registered before any enters, which holds because YCSB creates all its
 * clients before it starts a thread. This object's lock guards the mutable fields.
 */
final class MeasurementInterval {
  /**
   * A singleton, since YCSB creates clients and exporters by reflection and cannot pass them a
   * shared object.
   */
  static final MeasurementInterval CURRENT = new MeasurementInterval();

  private final Phaser startBarrier = new Phaser();
  private final Histogram latencies = newHistogram();
  private int running;
  private long start;
  private long end;
  private @Nullable Settling settling;

  private MeasurementInterval() {}

  /** Returns a histogram of nanoseconds that keeps three significant digits. */
  static Histogram newHistogram() {
    return new Histogram(3);
  }

  void register() {
    startBarrier.register();
  }

  /** Waits until every thread is ready. */
  void enter() {
    synchronized (this) {
      running++;
      start = System.nanoTime();
    }
    startBarrier.arriveAndAwaitAdvance();
  }

  /**
   * Records that one thread has finished. The last thread also waits for background work, while its
   * binding still has the engine open.
   */
  synchronized void leave(DB binding, Histogram threadLatencies) {
    end = System.nanoTime();
    if (--running == 0 && binding instanceof EmbeddedClient embedded) {
      WriteTotals totals = embedded.settle();
      settling = new Settling((System.nanoTime() - end) / 1e9, totals);
    }
    latencies.add(threadLatencies);
  }

  synchronized PhaseMeasurement measurement(long operations, Map<String, Long> failures) {
    Latency latency = new Latency(micros(50), micros(99), micros(99.9));
    return new PhaseMeasurement(operations, failures, (end - start) / 1e9, latency, settling);
  }

  private double micros(double percentile) {
    return latencies.getValueAtPercentile(percentile) / 1e3;
  }
}
