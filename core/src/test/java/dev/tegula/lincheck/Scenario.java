package dev.tegula.lincheck;

import java.util.List;

/**
 * A few threads that use one shared object, for the {@link ModelChecker}. Each interleaving gets a
 * new instance from the constructor without arguments, and fails if any method throws.
 */
public interface Scenario {
  /** Returns what each thread does. */
  List<Runnable> threads();

  /** Checks the outcome and frees what the scenario holds, once every thread has ended. */
  void finish();

  /** Fails unless a condition holds. AssertJ would slow the search, as its code is traced too. */
  static void require(boolean condition, String failure) {
    if (!condition) {
      throw new AssertionError(failure);
    }
  }
}
