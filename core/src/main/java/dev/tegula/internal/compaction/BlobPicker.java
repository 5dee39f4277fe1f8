package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileMetadata;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;

/**
 * Chooses the blob files to rewrite next. Unless they are wholly dead they are adjacent, so that
 * the new file's range of sequence numbers overlaps no other's.
 *
 * @param files every blob file, in order
 * @param damaged files that cannot be copied, and so must wait until nothing in them is live
 * @param fileBytes the size that a new file should not exceed
 */
record BlobPicker(
    List<BlobFileMetadata> files,
    BlobLiveness liveness,
    Set<BlobFileMetadata> damaged,
    long fileBytes) {
  /** A file is small if this many like it would fit in one new file. */
  private static final int SMALL = 64;

  /** Small files with no garbage are merged this many at a time. */
  private static final int MERGE_WIDTH = 16;

  /** Returns the files to replace if at most this share of all bytes may be dead. */
  List<BlobFileMetadata> choose(double deadShare) {
    List<BlobFileMetadata> empty =
        files.stream().filter(file -> liveness.liveIn(file) == 0).toList();
    if (!empty.isEmpty()) {
      return empty;
    }
    List<BlobFileMetadata> sound = files.stream().filter(file -> !damaged.contains(file)).toList();
    if (liveness.deadIn(sound)
        <= deadShare * sound.stream().mapToLong(BlobFileMetadata::bytes).sum()) {
      return smallFiles();
    }
    return withSmallNeighbours(
        Collections.max(
            sound,
            Comparator.comparingDouble(file -> (double) liveness.deadIn(file) / file.bytes())));
  }

  private List<BlobFileMetadata> withSmallNeighbours(BlobFileMetadata victim) {
    if (victim.isSynthetic()) {
      return List.of(victim); // A running merge may hold the numbers between two such files.
    }
    int from = files.indexOf(victim);
    int to = from + 1;
    long room = fileBytes - liveness.liveIn(victim);
    while (from > 0 && room > 0 && isSmall(files.get(from - 1))) {
      room -= liveness.liveIn(files.get(--from));
    }
    while (to < files.size() && room > 0 && isSmall(files.get(to))) {
      room -= liveness.liveIn(files.get(to++));
    }
    return files.subList(from, to);
  }

  /**
   * Merges small files only if none holds over half their bytes. The output is then twice any
   * input, so a value is rewritten O(log n) times.
   */
  private List<BlobFileMetadata> smallFiles() {
    int streak = 0;
    for (int end = 1; end <= files.size(); end++) {
      streak = isSmall(files.get(end - 1)) ? streak + 1 : 0;
      if (streak >= MERGE_WIDTH) {
        List<BlobFileMetadata> row = files.subList(end - MERGE_WIDTH, end);
        LongSummaryStatistics sizes = row.stream().mapToLong(liveness::liveIn).summaryStatistics();
        if (2 * sizes.getMax() <= sizes.getSum()) {
          return row;
        }
      }
    }
    return List.of();
  }

  private boolean isSmall(BlobFileMetadata file) {
    return liveness.liveIn(file) <= fileBytes / SMALL
        && !damaged.contains(file)
        && !file.isSynthetic();
  }
}
