package dev.tegula.internal.feed;

import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.Wal;
import dev.tegula.internal.wal.WalReader;
import dev.tegula.spi.ReadableFile;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The log of a store that this process has open. A read keeps the store from closing, and its
 * segment from being deleted.
 *
 * @param marks for a read-only store, which has made no syncs of its own
 */
public record OwnLog(
    VersionSet versions,
    Wal wal,
    Snapshots snapshots,
    ReadStates readStates,
    @Nullable SyncMarks marks,
    String location)
    implements LogSource {
  @Override
  public Manifest.Contents manifest() {
    ManifestState state = versions.state();
    return new Manifest.Contents(state, state);
  }

  @Override
  public long lastWrite() {
    return snapshots.visible();
  }

  @Override
  public <T> Optional<T> read(
      ManifestState state, long segment, long from, Function<WalReader, T> function) {
    return readStates.pinning(
        open -> {
          wal.files().retain(segment);
          try {
            return isPresent(segment)
                ? Optional.of(read(segment, from, function))
                : Optional.empty();
          } finally {
            wal.files().release(segment);
          }
        });
  }

  /**
   * A segment leaves the state before it is deleted, so one that is retained first and still there
   * is safe.
   */
  private boolean isPresent(long segment) {
    ManifestState now = versions.state();
    return segment >= now.flushPoint().firstSegment() || now.history().retains(segment);
  }

  private <T> T read(long segment, long from, Function<WalReader, T> function) {
    OptionalLong length = wal.lengthOf(segment);
    try (ReadableFile file = wal.files().open(segment)) {
      return function.apply(
          new WalReader(wal.files(), segment, file, from, length.orElse(file.size())));
    }
  }

  @Override
  public boolean isSynced(ManifestState state, long segment, WalReader.Frame frame) {
    return marks == null
        ? frame.lastSequence() <= wal.synced()
        : marks.cover(this, state, segment, frame);
  }
}
