package dev.tegula;

import org.jspecify.annotations.Nullable;

/** The store could not do what was asked. */
public class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public StoreException(String message) {
    super(message);
  }

  /** Creates an exception with an underlying cause. */
  public StoreException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
