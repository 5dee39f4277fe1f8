package dev.tegula.spi;

import java.nio.file.Path;
import java.util.List;

/** Offers a kind of {@link Storage} through {@link java.util.ServiceLoader}. */
public interface StorageProvider {
  /** Whether the store is opened read-only, in which case its storage must change nothing. */
  Setting<Boolean> READ_ONLY = Setting.flag("read.only", false);

  /** Returns the value of the option {@code storage} that selects this kind, in lower case. */
  String name();

  /** Returns the storage's own options, which last for one open. */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /**
   * Returns whether the path holds this kind of storage. It is asked when the option {@code
   * storage} is unset, and must change nothing.
   */
  boolean recognizes(Path path);

  /** Returns the storage at the path, unlocked and unchanged. */
  Storage open(Path path, Settings settings);
}
