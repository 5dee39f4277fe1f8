package dev.tegula.spi;

import java.nio.file.Path;

/** Offers a kind of {@link Storage} through {@link java.util.ServiceLoader}. */
public interface StorageProvider {
  /** Returns the value of the option {@code storage} that selects this kind, in lower case. */
  String name();

  /** Returns whether the path is of this kind, for when the option is unset. Changes nothing. */
  boolean recognizes(Path path);

  /** Returns the storage at the path, unlocked and unchanged. */
  Storage open(Path path, Settings settings);
}
