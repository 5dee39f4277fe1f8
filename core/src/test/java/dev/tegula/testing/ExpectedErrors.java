package dev.tegula.testing;

import com.google.common.base.Throwables;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import java.util.function.Predicate;
import java.util.logging.Filter;
import java.util.logging.Logger;

/**
 * Keeps the failures that a test causes on purpose out of the store's log while it runs. Any other
 * failure, such as an exception from a strategy, is still logged.
 */
public final class ExpectedErrors {
  private ExpectedErrors() {}

  /** Runs a test that makes simulated storage fail or run out of space. */
  public static void ofInjectedFaults(Runnable test) {
    hide(ExpectedErrors::isInjected, test);
  }

  /** Runs a test that damages files. */
  public static void ofDamage(Runnable test) {
    hide(CorruptionException.class::isInstance, test);
  }

  /**
   * Injected faults have the engine's own exception types, so only their origin tells them apart.
   */
  private static boolean isInjected(Throwable failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    return failure instanceof StoreFullException
        || (failure instanceof StoreException
            && frames.length > 0
            && frames[0].getClassName().startsWith(ExpectedErrors.class.getPackageName() + "."));
  }

  private static void hide(Predicate<Throwable> expected, Runnable test) {
    Logger logger = Logger.getLogger("dev.tegula");
    Filter before = logger.getFilter();
    logger.setFilter(
        entry ->
            (entry.getThrown() == null
                    || Throwables.getCausalChain(entry.getThrown()).stream().noneMatch(expected))
                && (before == null || before.isLoggable(entry)));
    try {
      test.run();
    } finally {
      logger.setFilter(before);
    }
  }

  /** Throws any exception undeclared, as code in Kotlin or Scala may. */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> boolean throwUndeclared(Throwable failure) throws T {
    throw (T) failure;
  }
}
