package dev.tegula;

/**
 * Thrown when a transaction cannot commit because something that it read has changed. None of its
 * writes was applied, so it is safe to run it again.
 */
public final class ConflictException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public ConflictException(String message) {
    super(message);
  }
}
