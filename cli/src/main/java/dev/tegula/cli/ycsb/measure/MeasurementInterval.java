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
 * The time in which a phase's operations run. It opens when every thread has initialised its
 * binding and closes when the last has finished, so opening and closing a store lie outside it.
 *
 * <p>Every thread must be registered before any enters, which holds because YCSB creates all its
 * clients before it starts a thread. This object's lock guards the mutable fields.
 */
final class MeasurementInterval {
  /** YCSB builds clients and exporters by reflection, so this is how they find each other. */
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

  /** Ends one thread's work. The last thread settles the engine, which it still holds open. */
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
