package dev.tegula;

/**
 * Something that a transaction read has changed, so none of it was written. Running it again is
 * safe.
 */
public final class ConflictException extends StoreException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause and the remedy. */
  public ConflictException(String message) {
    super(message);
  }
}
