package dev.tegula.cli.common;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Prints the progress of a long task every three seconds. It prints whole lines, which suit both a
 * terminal and a log file.
 */
public final class ProgressTicker {
  private static final int PERIOD_SECONDS = 3;

  private ProgressTicker() {}

  /**
   * Runs {@code work} and returns its result. Meanwhile, another thread calls {@code status} and
   * prints it.
   */
  public static <T> T during(PrintWriter err, Supplier<String> status, Supplier<T> work) {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    AtomicInteger seconds = new AtomicInteger();
    Future<?> reports =
        timer.scheduleAtFixedRate(
            () -> {
              err.printf(
                  Locale.ROOT, "%d s: %s%n", seconds.addAndGet(PERIOD_SECONDS), status.get());
              err.flush();
            },
            PERIOD_SECONDS,
            PERIOD_SECONDS,
            TimeUnit.SECONDS);
    try {
      return work.get();
    } finally {
      reports.cancel(false);
      timer.shutdown();
    }
  }

  public static void during(PrintWriter err, Supplier<String> status, Runnable work) {
    during(
        err,
        status,
        () -> {
          work.run();
          return true;
        });
  }
}
