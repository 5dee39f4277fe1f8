package dev.tegula.jmh;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The time from the first put into an empty store until all flushes and compactions have finished.
 * Divide {@code records} by the score to get the load rate.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 3)
@Threads(1)
public class LoadBenchmark extends StoreBenchmark {
  @Setup(Level.Iteration)
  public void setUp() throws IOException {
    create();
  }

  @Benchmark
  public void settledLoad() {
    load();
  }

  @TearDown(Level.Iteration)
  public void tearDown() throws IOException {
    try {
      verify();
    } finally {
      destroy();
    }
  }
}
