package dev.tegula.internal.engine;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import java.util.List;

/**
 * Where a store lives: its storage and its log's, both locked, and what they were found to hold.
 *
 * @param logs the storage itself, unless the log has a directory of its own
 * @param changed whether the contents must reach the manifest before the store can be used
 */
public record StoreLocation(
    Storage storage, Storage logs, Config config, ManifestState contents, boolean changed)
    implements AutoCloseable {
  /** Why a store is opened. */
  public enum Purpose {
    USE,
    /** To be made, and then given the entries of another. */
    FILL
  }

  /** The option that a store keeps until it has been filled. */
  public static final String UNFINISHED = "unfinished";

  @Override
  public void close() {
    Cleanup.runAll(
        logs == storage ? List.of(storage::close) : List.of(logs::close, storage::close));
  }
}
