package dev.tegula.internal.compaction;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.TreeState;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Chooses the blob files to collect next. Unless they are wholly dead they are adjacent, so that
 * the new file's range of sequence numbers overlaps no other's.
 *
 * @param obstacles what earlier collections found in some of the files
 * @param fileBytes the size that a new file should not exceed
 * @param room the most that a collection may write
 * @param firstPendingId the lowest id of a file that a running job may yet commit
 */
record BlobPicker(
    TreeState state,
    Map<BlobFileMetadata, BlobRewriter.Obstacle> obstacles,
    long fileBytes,
    long room,
    long firstPendingId) {
  /** A file is small if this many like it would fit in one new file. */
  private static final int SMALL = 64;

  /** Small files with no garbage are merged this many at a time. */
  private static final int MERGE_WIDTH = 8;

  /** Files with nothing live are dropped this many at a time. */
  private static final int DROP_WIDTH = 16;

  /** Files to measure, and to rewrite if that frees enough and writes little enough. */
  record Choice(List<BlobFileMetadata> files, long leastGain, long mostOutput) {
    long bytes() {
      return files.stream().mapToLong(BlobFileMetadata::bytes).sum();
    }
  }

  /** Returns the bytes of a file that a rewrite is expected to keep. */
  long neededIn(BlobFileMetadata file) {
    BlobRewriter.Obstacle obstacle = obstacles.get(file);
    long held = obstacle == null ? 0 : obstacle.held();
    return GarbageCounts.sizeAfterRewrite(file, state.garbage().usageOf(file).live() + held);
  }

  private double deadShareOf(BlobFileMetadata file) {
    return (double) (file.bytes() - neededIn(file)) / file.bytes();
  }

  /** A damaged file cannot be copied, and so must wait until nothing in it is live. */
  private boolean isCopyable(BlobFileMetadata file) {
    BlobRewriter.Obstacle obstacle = obstacles.get(file);
    return (obstacle == null || !obstacle.damaged()) && neededIn(file) <= room;
  }

  /** Returns whether some of a file's garbage waits for a snapshot to close, or for space. */
  boolean isPostponed(BlobFileMetadata file) {
    return neededIn(file) > Math.min(room, state.garbage().liveIn(file));
  }

  /** Returns by how many bytes the garbage that can be collected exceeds a share of its files. */
  double excess(double deadShare) {
    return state.blobs().stream()
        .filter(this::isCopyable)
        .mapToDouble(file -> file.bytes() - neededIn(file) - deadShare * file.bytes())
        .sum();
  }

  /**
   * Returns the next files to collect, if any, so that at most {@code deadShare} of all bytes stay
   * dead. It looks for garbage only in the {@code wanted} files.
   */
  Optional<Choice> choose(double deadShare, Predicate<BlobFileMetadata> wanted) {
    List<BlobFileMetadata> files = state.blobs().stream().filter(wanted).toList();
    List<BlobFileMetadata> empty =
        files.stream().filter(file -> neededIn(file) == 0).limit(DROP_WIDTH).toList();
    if (!empty.isEmpty()) {
      return Optional.of(new Choice(empty, 0, 0));
    }
    return files.stream()
        .filter(file -> !state.garbage().usageOf(file).complete())
        .findFirst()
        .map(uncounted -> new Choice(List.of(uncounted), 0, 0))
        .or(() -> excess(deadShare) > 0 ? deadest(files, deadShare) : Optional.empty())
        .or(this::smallFiles);
  }

  private Optional<Choice> deadest(List<BlobFileMetadata> files, double deadShare) {
    return files.stream()
        .filter(file -> isCopyable(file) && deadShareOf(file) > deadShare)
        .max(Comparator.comparingDouble(this::deadShareOf))
        .map(
            victim ->
                new Choice(
                    withSmallNeighbours(victim),
                    Math.max(1, (long) (deadShare * victim.bytes()) - 1),
                    room));
  }

  private List<BlobFileMetadata> withSmallNeighbours(BlobFileMetadata victim) {
    List<BlobFileMetadata> files = state.blobs();
    int from = files.indexOf(victim);
    int to = from + 1;
    long left = Math.min(fileBytes, room) - neededIn(victim);
    while (from > 0 && fits(files.get(from - 1), left) && canJoin(files.get(from - 1), victim)) {
      left -= neededIn(files.get(--from));
    }
    while (to < files.size() && fits(files.get(to), left) && canJoin(victim, files.get(to))) {
      left -= neededIn(files.get(to++));
    }
    return files.subList(from, to);
  }

  /**
   * Merges small files only if none holds over half their bytes. The output is then twice any
   * input, so a value is rewritten O(log n) times.
   */
  private Optional<Choice> smallFiles() {
    List<BlobFileMetadata> files = state.blobs();
    int streak = 0;
    for (int end = 1; end <= files.size(); end++) {
      streak = fits(files.get(end - 1), room) ? streak + 1 : 0;
      if (streak >= MERGE_WIDTH && canJoin(files.get(end - MERGE_WIDTH), files.get(end - 1))) {
        List<BlobFileMetadata> row = files.subList(end - MERGE_WIDTH, end);
        LongSummaryStatistics sizes = row.stream().mapToLong(this::neededIn).summaryStatistics();
        if (2 * sizes.getMax() <= sizes.getSum() && sizes.getSum() <= room) {
          return Optional.of(new Choice(row, 0, room));
        }
      }
    }
    return Optional.empty();
  }

  /** Returns whether a file is small, and a rewrite would keep at most {@code bytes} of it. */
  private boolean fits(BlobFileMetadata file, long bytes) {
    return neededIn(file) <= Math.min(bytes, fileBytes / SMALL) && isCopyable(file);
  }

  /** Returns whether no new file can ever have numbers between those of two files. */
  private boolean canJoin(BlobFileMetadata earlier, BlobFileMetadata later) {
    return !later.isSynthetic()
        || (earlier.isSynthetic() && BlobFileWriter.precedes(later.lastSequence(), firstPendingId));
  }
}
