package dev.tegula;

import org.jspecify.annotations.Nullable;

/** The store is already open, in this process or another. */
public final class StoreLockedException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public StoreLockedException(String message) {
    super(message);
  }

  /** Creates an exception with an underlying cause. */
  public StoreLockedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
