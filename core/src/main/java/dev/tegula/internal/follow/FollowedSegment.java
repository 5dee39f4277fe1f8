package dev.tegula.internal.follow;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReader;
import dev.tegula.spi.ReadableFile;
import org.jspecify.annotations.Nullable;

/**
 * An unflushed WAL segment that a follower holds open, and how far its frames were whole when it
 * last looked.
 */
final class FollowedSegment implements AutoCloseable {
  final long number;
  final String name;
  private @Nullable ReadableFile file;

  /** The writes that it has. Both are zero while it has none. */
  long firstSequence;

  long lastSequence;

  /** Where the frame of the last write ends. */
  long length;

  boolean wasSynced;

  FollowedSegment(long number, String name) {
    this.number = number;
    this.name = name;
  }

  /** Reads the frames that have been appended since. */
  void scan(HeldStorage storage, WalFiles files) {
    ReadableFile grown = storage.reopen(name);
    close();
    file = grown;
    WalReader reader = new WalReader(files, number, grown, length, grown.size());
    for (WalReader.Frame frame = reader.next(); frame != null; frame = reader.next()) {
      if (lastSequence == 0) {
        firstSequence = frame.sequence();
      } else if (frame.sequence() != lastSequence + 1) {
        throw files.origin(number).damaged(length, "its sequence numbers are out of order");
      }
      lastSequence = frame.lastSequence();
      length = frame.end();
    }
    reader.requireTorn();
    wasSynced |= reader.syncedUpTo() >= 0;
  }

  /** Returns a reader of the frames that have been scanned, from the end of one of them. */
  WalReader readFrom(long offset, WalFiles files) {
    return new WalReader(files, number, requireNonNull(file), offset, length);
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
