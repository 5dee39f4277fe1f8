package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * The blobs of one file that readers can still reach, found by looking each of them up.
 *
 * <p>Only a flushed write can kill a value, because a crash could undo any other. A value that is
 * dead by that rule stays dead, since every new snapshot sees the write that killed it. An expired
 * value dies only once a merge has replaced it by a tombstone, since the clock may be set back.
 */
final class BlobLiveness {
  final BlobFile file;
  final List<BlobRecord> needed = new ArrayList<>();

  /**
   * The size of the blobs that current reads need. {@code held} is the size of those that only
   * snapshots or damaged tables may need.
   */
  long live;

  long held;

  /** Whether the file could not be read. Then only the sizes are known, and not {@code needed}. */
  boolean damaged;

  private final Version version;
  private final Visibility visibility;
  private final Visibility present;
  private final BooleanSupplier cancelled;

  /** Measures a file. The snapshots must have been listed after the version was pinned. */
  BlobLiveness(BlobFile file, Version version, Visibility visibility, BooleanSupplier cancelled) {
    this.file = file;
    this.version = version;
    this.visibility = visibility;
    this.present = visibility.withoutSnapshots();
    this.cancelled = cancelled;
    try {
      file.forEach(this::check);
    } catch (CorruptionException e) {
      Diagnostics.log(ERROR, "A damaged blob file is kept until none of its values is live.", e);
      measureFromTree();
    }
  }

  private void check(BlobRecord blob, byte[] key) {
    requireRunning();
    try {
      BlobHandle handle = version.liveBlob(key, blob.number(), present);
      boolean isLive = handle != null;
      if (!isLive && visibility.snapshots().length > 0) {
        handle = version.liveBlob(key, blob.number(), visibility);
      }
      if (handle != null) {
        keep(blob.withValueLength(handle.length()), isLive);
      }
    } catch (CorruptionException e) {
      // A damaged table may refer to it, and may yet be restored. If it were counted as live,
      // nothing would count it as dead again.
      keep(blob, false);
    }
  }

  private void keep(BlobRecord blob, boolean isLive) {
    needed.add(blob);
    live += isLive ? blob.size() : 0;
    held += isLive ? 0 : blob.size();
  }

  /** Finds the file's blobs by a pass over the whole tree, since the file cannot list them. */
  private void measureFromTree() {
    BlobFileMetadata metadata = file.metadata();
    damaged = true;
    live = 0;
    held = 0;
    List<EntryCursor> levels = new ArrayList<>();
    version.tables().addCursors(Direction.FORWARD, levels);
    try (EntryCursor cursor = MergingCursor.of(levels, Direction.FORWARD)) {
      for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
        requireRunning();
        long number = entry.kind.isBlob() ? entry.handle().number() : -1;
        if (metadata.firstSequence() <= number && number <= metadata.lastSequence()) {
          byte[] key = visibility.order().userKey(entry);
          check(new BlobRecord(number, 0, key.length, entry.handle().length()), key);
        }
      }
    } catch (CorruptionException e) {
      live = 0;
      held = metadata.plainBytes();
    }
    needed.clear();
  }

  private void requireRunning() {
    if (cancelled.getAsBoolean()) {
      throw new CancellationException();
    }
  }

  /** Returns the snapshots that are old enough to see a blob that current reads cannot. */
  List<Long> holders() {
    return Arrays.stream(visibility.snapshots())
        .filter(sequence -> sequence < version.flushed())
        .boxed()
        .toList();
  }

  /** Returns the bytes of the file that a rewrite would have to write again. */
  long sizeAfterRewrite() {
    return GarbageCounts.sizeAfterRewrite(file.metadata(), live + held);
  }

  void copyTo(BlobFileWriter out) {
    for (BlobRecord blob : needed) {
      requireRunning();
      file.copy(blob, out);
    }
  }
}
