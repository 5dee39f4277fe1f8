package dev.tegula;

import org.jspecify.annotations.Nullable;

/** Stored bytes are damaged or missing. The message names the file and the offset. */
public final class CorruptionException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public CorruptionException(String message) {
    super(message);
  }

  /** Creates an exception with an underlying cause. */
  public CorruptionException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
