package dev.tegula.internal.engine;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import java.util.List;

/**
 * The locked storage of a store and of its WAL, with the options and manifest that were found.
 *
 * @param walStorage the storage itself, unless the log has a directory of its own
 * @param changed whether the stored options have changed, so that opening must write the manifest
 */
public record StoreLocation(
    Storage storage, Storage walStorage, Config config, ManifestState state, boolean changed)
    implements AutoCloseable {
  /** Why a store is opened. */
  public enum Purpose {
    USE,
    /** To be created, and then filled with the entries of another store. */
    FILL
  }

  /** The option that a store keeps until it has been filled. */
  public static final String UNFINISHED = "unfinished";

  @Override
  public void close() {
    Cleanup.runAll(
        walStorage == storage
            ? List.of(storage::close)
            : List.of(walStorage::close, storage::close));
  }
}
