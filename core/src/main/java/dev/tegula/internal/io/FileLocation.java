package dev.tegula.internal.io;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.spi.Storage;
import org.jspecify.annotations.Nullable;

/** Names a file in error messages. Offsets count from {@code start}, where a table begins in it. */
public record FileLocation(String location, String name, long start) {
  /** Ends each report of damage. */
  public static final String REMEDY =
      " Restore the store from a backup, or run 'tegula salvage' to copy what is readable.";

  public static FileLocation of(Storage storage, String name) {
    return new FileLocation(storage.location(), name, 0);
  }

  public CorruptionException damaged(long offset, @Nullable String what) {
    return new CorruptionException(
        "%s is damaged at offset %s: %s.%s".formatted(this, start + offset, what, REMEDY));
  }

  /** Returns the message without its {@link #REMEDY}. */
  public static String withoutRemedy(CorruptionException damage) {
    return String.valueOf(damage.getMessage()).replace(REMEDY, "");
  }

  /** Returns the error for data that is intact, but was written by a later release. */
  public StoreException unknown(String feature) {
    return new StoreException(
        "%s uses %s, which this release does not know. Upgrade Tegula to open it."
            .formatted(this, feature));
  }

  @Override
  public String toString() {
    return name + " in " + location;
  }
}
