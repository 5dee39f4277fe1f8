package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.spi.Run;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A change to the files of one keyspace. A run that moves is removed and added.
 *
 * @param garbage the counts that change
 * @param quarantined the quarantines that begin, shrink or end
 */
public record VersionEdit(
    List<Run> removed,
    List<Placed> added,
    List<BlobFileMetadata> removedBlobs,
    List<BlobFileMetadata> addedBlobs,
    List<RangeTombstone> addedRanges,
    GarbageCounts garbage,
    List<Quarantine> quarantined) {
  /** A run and its level. */
  public record Placed(int level, Run run) {}

  /** Returns an edit of the tree alone. */
  public static VersionEdit of(List<Run> removed, List<Placed> added) {
    return new VersionEdit(
        removed, added, List.of(), List.of(), List.of(), GarbageCounts.NONE, List.of());
  }

  /** Returns a number above the ids of the files that it adds. */
  long nextRun() {
    LongStream runs =
        added.stream().mapToLong(placed -> Math.max(placed.run.id(), placed.run.summary()));
    LongStream blobs =
        addedBlobs.stream().filter(file -> !file.logged()).mapToLong(BlobFileMetadata::number);
    return LongStream.concat(runs, blobs).reduce(0, Math::max) + 1;
  }
}
