package dev.tegula.internal.util;

import dev.tegula.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * Set when an {@link Error}, such as a stack overflow or a full heap, interrupts a step that must
 * not be left half done. The store then becomes read-only, and closes without flushing. Its WAL and
 * manifest are still consistent, so the next open recovers everything.
 */
public final class FatalError {
  private volatile @Nullable Throwable cause;

  /** Allocates nothing and calls nothing, so it cannot signal: waiters must poll. */
  public void set(Throwable error) {
    cause = error;
  }

  public boolean isSet() {
    return cause != null;
  }

  public void check() {
    Throwable error = cause;
    if (error != null) {
      throw new StoreException(
          "The store stopped taking writes after "
              + error
              + ". Nothing is lost: reopen it to write again.",
          error);
    }
  }
}
