package dev.tegula.internal.background;

import dev.tegula.internal.blob.BlobFileMetadata;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;

/**
 * Chooses the value files to replace next. They are adjacent unless they are wholly dead, so that
 * the new file's range of sequence numbers overlaps no other's.
 *
 * @param runs every value file, in order
 * @param damaged files that cannot be copied, and so must wait until nothing in them is live
 * @param fileBytes the size that a new file should not exceed
 */
record BlobPicker(
    List<BlobFileMetadata> runs,
    BlobLiveness survey,
    Set<BlobFileMetadata> damaged,
    long fileBytes) {
  /** A file is small if this many would fit in one. */
  private static final int SMALL = 64;

  /** Small files with no garbage are merged this many at a time. */
  private static final int CROWD = 16;

  /** Returns the files to replace if at most this share of all bytes may be dead. */
  List<BlobFileMetadata> choose(double deadShare) {
    List<BlobFileMetadata> empty = runs.stream().filter(run -> survey.liveIn(run) == 0).toList();
    if (!empty.isEmpty()) {
      return empty;
    }
    List<BlobFileMetadata> sound = runs.stream().filter(run -> !damaged.contains(run)).toList();
    if (survey.deadIn(sound)
        <= deadShare * sound.stream().mapToLong(BlobFileMetadata::bytes).sum()) {
      return crowd();
    }
    return withSmallNeighbours(
        Collections.max(
            sound, Comparator.comparingDouble(run -> (double) survey.deadIn(run) / run.bytes())));
  }

  private List<BlobFileMetadata> withSmallNeighbours(BlobFileMetadata victim) {
    if (victim.isSynthetic()) {
      return List.of(victim); // A merge may be using the tickets between two files.
    }
    int from = runs.indexOf(victim);
    int to = from + 1;
    long room = fileBytes - survey.liveIn(victim);
    while (from > 0 && room > 0 && isSmall(runs.get(from - 1))) {
      room -= survey.liveIn(runs.get(--from));
    }
    while (to < runs.size() && room > 0 && isSmall(runs.get(to))) {
      room -= survey.liveIn(runs.get(to++));
    }
    return runs.subList(from, to);
  }

  /**
   * No file may be most of a crowd, so each copy of a value at least doubles the size of its file.
   */
  private List<BlobFileMetadata> crowd() {
    int streak = 0;
    for (int end = 1; end <= runs.size(); end++) {
      streak = isSmall(runs.get(end - 1)) ? streak + 1 : 0;
      if (streak >= CROWD) {
        List<BlobFileMetadata> crowd = runs.subList(end - CROWD, end);
        LongSummaryStatistics sizes = crowd.stream().mapToLong(survey::liveIn).summaryStatistics();
        if (2 * sizes.getMax() <= sizes.getSum()) {
          return crowd;
        }
      }
    }
    return List.of();
  }

  private boolean isSmall(BlobFileMetadata run) {
    return survey.liveIn(run) <= fileBytes / SMALL && !damaged.contains(run) && !run.isSynthetic();
  }
}
