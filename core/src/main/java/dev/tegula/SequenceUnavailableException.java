package dev.tegula;

import org.jspecify.annotations.Nullable;

/**
 * A {@link ChangeFeed} cannot go on from a sequence number. The log (WAL) that followed it is no
 * longer kept, or a power cut or a restore has taken that number back. A replica must start again
 * from a new backup.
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
