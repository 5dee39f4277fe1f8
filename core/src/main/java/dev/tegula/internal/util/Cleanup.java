package dev.tegula.internal.util;

import com.google.common.base.Throwables;
import java.util.List;

/** Runs steps that must all be tried, whichever of them fail. */
public final class Cleanup {
  private Cleanup() {}

  /** Runs the steps in order, and then throws the first failure with the others suppressed. */
  public static void runAll(List<Runnable> steps) {
    Throwable first = null;
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (RuntimeException | Error e) {
        if (first == null) {
          first = e;
        } else if (first != e) {
          first.addSuppressed(e);
        }
      }
    }
    if (first != null) {
      Throwables.throwIfUnchecked(first);
    }
  }

  /** Runs a step after a failure. If the step fails too, that is added as suppressed. */
  public static void after(Throwable failure, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      if (e != failure) {
        failure.addSuppressed(e);
      }
    }
  }
}
