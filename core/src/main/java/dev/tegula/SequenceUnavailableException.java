package dev.tegula;

import org.jspecify.annotations.Nullable;

/**
 * Thrown when a {@link ChangeFeed} cannot resume from a sequence number. Either the log (WAL) after
 * that number is no longer retained, or a power cut or a restore has rolled that commit back. A
 * replica must start again from a new backup.
 */
public final class SequenceUnavailableException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public SequenceUnavailableException(String message) {
    super(message);
  }

  /** Creates an exception with an underlying cause. */
  public SequenceUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
