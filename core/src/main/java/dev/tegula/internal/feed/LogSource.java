package dev.tegula.internal.feed;

import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.wal.WalReader;
import java.util.Optional;
import java.util.function.Function;

/**
 * The manifest and WAL of a store, as one change feed reads them. It holds no file between calls.
 */
public interface LogSource {
  Manifest.Contents manifest();

  /**
   * Returns the last write that has taken effect, or {@code Long.MAX_VALUE} if only the WAL can
   * tell.
   */
  long lastWrite();

  /**
   * Gives a reader of a segment from an offset to a function, and returns its result. It is empty
   * if the segment is gone.
   */
  <T> Optional<T> read(
      ManifestState state, long segment, long from, Function<WalReader, T> function);

  /** Returns whether an unflushed frame survives power loss. Frames are asked about in order. */
  boolean isSynced(ManifestState state, long segment, WalReader.Frame frame);

  /** Returns where the WAL is, for messages. */
  String location();
}
