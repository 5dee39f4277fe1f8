package dev.tegula.cli.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.cli.report.WorkloadResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Runs one workload's operations on several threads, and times them. Each thread has its own
 * counter and histogram.
 */
public final class TimedRun {
  /**
   * Reading the clock costs a tenth of a fast operation, so without a rate limit only one operation
   * in this many is timed.
   */
  private static final int TIME_EVERY = 16;

  /** Spaces the threads' counters 128 bytes apart, to avoid false sharing. */
  private static final int STRIDE = 16;

  private static final long SAMPLE_MILLIS = 250;

  /** Waking from a sleep takes about this long, so the rest of a wait is spun. */
  private static final long SPIN_NANOS = 200_000;

  public final List<WorkloadResult.Sample> timeline = new ArrayList<>();

  private final Histogram latencies = new Histogram(3);
  private final int threads;
  private final int rate;
  private final AtomicLongArray done;
  private final LongConsumer progress;

  public TimedRun(int threads, int rate, LongConsumer progress) {
    this.threads = threads;
    this.rate = rate;
    this.progress = progress;
    this.done = new AtomicLongArray(threads * STRIDE);
  }

  /** Runs the operations numbered 0 to {@code count - 1}, divided among the threads. */
  public void run(long count, LongConsumer operation) {
    watch(thread -> drive(thread, count, operation));
  }

  /** Runs one full scan on each thread. The scan must call the given callback once for each row. */
  public void runPasses(Consumer<Runnable> pass) {
    watch(
        thread ->
            pass.accept(() -> done.setOpaque(thread * STRIDE, done.getPlain(thread * STRIDE) + 1)));
  }

  /**
   * Returns a latency percentile in microseconds, or null if nothing was timed. Call it after the
   * run.
   */
  public @Nullable Double micros(double percentile) {
    return latencies.getTotalCount() == 0 ? null : latencies.getValueAtPercentile(percentile) / 1e3;
  }

  public long operations() {
    return IntStream.range(0, threads).mapToLong(thread -> done.get(thread * STRIDE)).sum();
  }

  /**
   * Runs one thread's operations. At a fixed rate, latency counts from when an operation was due,
   * which avoids coordinated omission: a stall also counts against the operations queued behind it.
   */
  private void drive(int thread, long count, LongConsumer operation) {
    Histogram own = new Histogram(3);
    long start = System.nanoTime();
    long made = 0;
    for (long number = thread; number < count; number += threads) {
      boolean timed = rate > 0 || ThreadLocalRandom.current().nextInt(TIME_EVERY) == 0;
      long begin =
          rate > 0
              ? awaitTime(start + (long) (number * 1e9 / rate))
              : timed ? System.nanoTime() : 0;
      operation.accept(number);
      if (timed) {
        own.recordValue(System.nanoTime() - begin);
      }
      done.setOpaque(thread * STRIDE, ++made);
    }
    synchronized (latencies) {
      latencies.add(own);
    }
  }

  private static long awaitTime(long due) {
    for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
      if (left > SPIN_NANOS) {
        LockSupport.parkNanos(left - SPIN_NANOS);
      }
    }
    return due;
  }

  private void watch(IntConsumer part) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    long start = System.nanoTime();
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
            IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(() -> part.accept(thread), pool))
                .toArray(CompletableFuture<?>[]::new));
    pool.shutdown();
    long sampledAt = start;
    long sampled = 0;
    for (boolean ended = false; !ended; ) {
      ended =
          Uninterruptibles.awaitTerminationUninterruptibly(pool, Duration.ofMillis(SAMPLE_MILLIS));
      long now = System.nanoTime();
      long operations = operations();
      timeline.add(
          new WorkloadResult.Sample(
              (now - start) / 1e9, (operations - sampled) * 1e9 / Math.max(1, now - sampledAt)));
      progress.accept(operations);
      sampledAt = now;
      sampled = operations;
    }
    try {
      all.join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }
}
