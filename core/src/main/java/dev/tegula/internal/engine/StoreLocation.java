package dev.tegula.internal.engine;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.follow.FollowedFiles;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The locked storage of a store and of its WAL, with the options and manifest that were found.
 *
 * @param walStorage the storage itself, unless the log has a directory of its own
 * @param changed whether the stored options have changed, so that opening must write the manifest
 * @param followed what a follower has in place of a lock, or null for any other store
 */
public record StoreLocation(
    Storage storage,
    Storage walStorage,
    Config config,
    ManifestState state,
    boolean changed,
    @Nullable Followed followed)
    implements AutoCloseable {
  /** The files of a store that is followed, and its options in each state. */
  record Followed(FollowedFiles files, Function<ManifestState, Config> configs) {}

  /** Why a store is opened. */
  public enum Purpose {
    USE,
    /** To be created, and then filled with the entries of another store. */
    FILL
  }

  /** A stored option that marks a copy as incomplete. It is removed once the copy is filled. */
  public static final String UNFINISHED = "unfinished";

  @Override
  public void close() {
    if (followed != null) {
      followed.files.close();
    }
    Cleanup.runAll(
        walStorage == storage
            ? List.of(storage::close)
            : List.of(walStorage::close, storage::close));
  }
}
