package dev.tegula;

import dev.tegula.internal.entry.Batch;
import org.jspecify.annotations.Nullable;

/** The checks that refuse bad input before anything is written. */
final class Arguments {
  private Arguments() {}

  static <T> T present(@Nullable T argument, String name) {
    if (argument == null) {
      throw new IllegalArgumentException("The argument '" + name + "' must not be null.");
    }
    return argument;
  }

  static byte[] key(byte[] key) {
    if (present(key, "key").length > Batch.MAX_KEY) {
      throw new IllegalArgumentException(
          "A key of " + key.length + " bytes is over the limit of 64 KiB. Shorten or hash it.");
    }
    return key;
  }

  static byte[] value(byte[] value) {
    if (present(value, "value").length > Batch.MAX_VALUE) {
      throw new IllegalArgumentException(
          "A value of "
              + value.length
              + " bytes is over the limit of 256 MiB. Split it over several keys.");
    }
    return value;
  }
}
