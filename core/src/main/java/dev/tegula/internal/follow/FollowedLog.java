package dev.tegula.internal.follow;

import dev.tegula.CorruptionException;
import dev.tegula.internal.feed.LogSource;
import dev.tegula.internal.feed.SyncMarks;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.ManifestWatcher;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReader;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import java.util.Optional;
import java.util.function.Function;

/** The log of a store that another process is writing, for one change feed. */
final class FollowedLog implements LogSource {
  private final ManifestWatcher manifest;
  private final Storage logs;

  private final SyncMarks marks = new SyncMarks();

  FollowedLog(ManifestWatcher manifest, Storage logs) {
    this.manifest = manifest;
    this.logs = logs;
  }

  @Override
  public Manifest.Contents manifest() {
    return manifest.read();
  }

  @Override
  public long lastWrite() {
    return Long.MAX_VALUE;
  }

  @Override
  public <T> Optional<T> read(
      ManifestState state, long segment, long from, Function<WalReader, T> function) {
    WalFiles files = new WalFiles(logs, state.storeId(), state.names());
    ReadableFile file;
    try {
      file = files.open(segment);
    } catch (CorruptionException missing) {
      return Optional.empty();
    }
    try (file) {
      return Optional.of(function.apply(new WalReader(files, segment, file, from, file.size())));
    }
  }

  @Override
  public boolean isSynced(ManifestState state, long segment, WalReader.Frame frame) {
    return marks.cover(this, state, segment, frame);
  }

  @Override
  public String location() {
    return logs.location();
  }
}
