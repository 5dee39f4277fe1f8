package dev.tegula.internal.io;

import dev.tegula.StoreException;

/**
 * Says that a sound store cannot be followed, though it may open with {@code read.only} once it has
 * no writer.
 */
public final class CannotFollowException extends StoreException {
  private static final long serialVersionUID = 1;

  public CannotFollowException(String message) {
    super(message);
  }
}
