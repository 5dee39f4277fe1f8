package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.spi.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to the store's {@link ManifestState}. A run that moves is removed and added.
 *
 * @param garbage the counts that change
 * @param quarantined the quarantines that begin, shrink or end
 * @param flushPoint where recovery starts after a flush, or null for other edits
 */
public record VersionEdit(
    List<Run> removed,
    List<Placed> added,
    List<BlobFileMetadata> removedBlobs,
    List<BlobFileMetadata> addedBlobs,
    List<RangeTombstone> addedRanges,
    GarbageCounts garbage,
    List<Quarantine> quarantined,
    @Nullable FlushPoint flushPoint) {
  /** A run and its level. */
  public record Placed(int level, Run run) {}

  /** Returns an edit of the tree alone. */
  public static VersionEdit of(List<Run> removed, List<Placed> added) {
    return new VersionEdit(
        removed, added, List.of(), List.of(), List.of(), GarbageCounts.NONE, List.of(), null);
  }
}
