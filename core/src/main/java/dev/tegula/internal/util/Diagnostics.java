package dev.tegula.internal.util;

import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Logs through {@code System.Logger}, ignoring its failures. Messages are often sent when
 * descriptors or heap have run out, which can break the logger but must not break the store.
 */
public final class Diagnostics {
  private static final System.Logger LOGGER = System.getLogger("dev.tegula");

  private Diagnostics() {}

  public static void debug(String message) {
    log(Level.DEBUG, message, null);
  }

  public static void log(Level level, String message, @Nullable Throwable cause) {
    try {
      LOGGER.log(level, message, cause);
    } catch (RuntimeException | Error e) {
      // There is nowhere left to say so.
    }
  }
}
