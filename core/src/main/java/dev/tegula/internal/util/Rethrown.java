package dev.tegula.internal.util;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;

/** Carries a failure from one call or thread to another. */
public final class Rethrown {
  private Rethrown() {}

  /** Returns a new exception of the same kind, so that both stack traces are kept. */
  public static StoreException from(Throwable cause) {
    if (cause instanceof StoreFullException) {
      return new StoreFullException(String.valueOf(cause.getMessage()), cause);
    }
    if (cause instanceof CorruptionException) {
      return new CorruptionException(String.valueOf(cause.getMessage()), cause);
    }
    return new StoreException(
        cause instanceof StoreException
            ? String.valueOf(cause.getMessage())
            : "The store failed: " + cause,
        cause);
  }
}
