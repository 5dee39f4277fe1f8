package dev.tegula.internal.feed;

import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.wal.WalReader;

/**
 * Works out from the WAL's sync marks which frames have been synced, for one change feed. A mark
 * follows whatever was appended during its sync, so this reads ahead of the feed.
 */
public final class SyncMarks {
  /** How far the search has gone in which segment, and what the last mark said. */
  private String searched = "";

  private long searchedTo;
  private long syncedUpTo;

  /** Returns whether a mark covers a frame. Frames are asked about in order. */
  public boolean cover(LogSource source, ManifestState state, long segment, WalReader.Frame frame) {
    String name = state.names().log(segment);
    if (!searched.equals(name)) {
      searched = name;
      searchedTo = 0;
      syncedUpTo = 0;
    }
    return frame.end() <= syncedUpTo
        || source
            .read(
                state,
                segment,
                Math.max(searchedTo, frame.end()),
                reader -> findsMark(reader, frame.end()))
            .orElse(false);
  }

  private boolean findsMark(WalReader reader, long offset) {
    for (WalReader.Frame frame = reader.next();
        frame != null && reader.syncedUpTo() < offset;
        frame = reader.next()) {
      searchedTo = frame.end();
    }
    syncedUpTo = Math.max(syncedUpTo, reader.syncedUpTo());
    return offset <= syncedUpTo;
  }
}
