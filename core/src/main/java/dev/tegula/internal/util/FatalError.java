package dev.tegula.internal.util;

import dev.tegula.StoreException;
import org.jspecify.annotations.Nullable;

/**
 * Blows when an {@link Error}, such as a stack overflow or a full heap, cuts short a step that must
 * not be left half done. From then on the store only reads, and it closes without flushing. Its log
 * and manifest are still right, so the next open puts everything back.
 */
public final class FatalError {
  private volatile @Nullable Throwable cause;

  /** Allocates nothing and calls nothing. Those who wait must therefore poll. */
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
          "The store was cut short by " + error + ". Nothing is lost: reopen it to write again.",
          error);
    }
  }
}
