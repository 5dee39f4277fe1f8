package dev.tegula.testing;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Prints the current seed and every thread's stack when a test, or one of its rounds, has run for
 * four minutes. That is just before the build's timeout, which would say only where the test's own
 * thread was waiting.
 */
public final class Watchdog implements BeforeEachCallback, AfterEachCallback {
  private static final Duration LIMIT = Duration.ofMinutes(4);
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(
          1, new ThreadFactoryBuilder().setNameFormat("watchdog").setDaemon(true).build());

  // The class's monitor guards these. One JVM runs one test at a time.
  private static String test = "A test";
  private static String lastReplay = "";
  private static Future<?> alarm = Futures.immediateVoidFuture();

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    synchronized (Watchdog.class) {
      test =
          context.getRequiredTestClass().getSimpleName()
              + "."
              + context.getRequiredTestMethod().getName();
      arm("It has no seed yet.", LIMIT, System.err::println);
    }
  }

  /** Starts the wait again, for a round of a randomized test. */
  static void roundBegins(long seed) {
    arm("Replay with -Dtegula.seed=" + seed + ".", LIMIT, System.err::println);
  }

  /** Starts the wait again, for a step that is expected to take this long. */
  public static synchronized void allow(Duration expected) {
    arm(lastReplay, LIMIT.plus(expected), System.err::println);
  }

  static synchronized void arm(String replay, Duration limit, Consumer<String> report) {
    lastReplay = replay;
    String heading = test + " may be hanging. " + replay + "\n";
    alarm.cancel(false);
    alarm =
        TIMER.schedule(
            () -> report.accept(heading + threadDump()), limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    synchronized (Watchdog.class) {
      alarm.cancel(false);
    }
  }

  /** {@code ThreadInfo.toString} would cut each stack off after eight frames. */
  private static String threadDump() {
    StringBuilder dump = new StringBuilder();
    for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
      dump.append('\n').append(thread.toString().lines().findFirst().orElseThrow()).append('\n');
      Stream.of(thread.getStackTrace())
          .forEach(frame -> dump.append("\tat ").append(frame).append('\n'));
    }
    return dump.toString();
  }
}
