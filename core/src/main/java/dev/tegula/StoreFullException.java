package dev.tegula;

import org.jspecify.annotations.Nullable;

/** The storage has no space left. Reads go on, and writes resume once space returns. */
public final class StoreFullException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public StoreFullException(String message) {
    super(message);
  }

  /** Creates an exception with an underlying cause. */
  public StoreFullException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
