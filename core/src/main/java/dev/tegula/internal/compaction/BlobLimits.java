package dev.tegula.internal.compaction;

import com.google.common.primitives.Longs;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.version.TreeState;

/**
 * How much garbage a tree's blob files may hold, and how large its WAL segments grow.
 *
 * <p>Unflushed segments and the file being collected take space beyond the garbage that is counted,
 * which in a store of a few gigabytes is as much again. So under {@code values.threshold=auto} both
 * limits are tighter until the store is large.
 *
 * @param deadShare the share of the files' bytes that may be dead
 * @param segmentBytes the size at which a segment with blobs is flushed
 */
record BlobLimits(double deadShare, long segmentBytes) {
  /** A segment is this many times smaller than all the files, if that is within its bounds. */
  private static final int SEGMENTS_IN_STORE = 32;

  /** It shrinks by at most this factor. */
  private static final int MAX_SHRINK = 4;

  /** About how many segments' worth of space is not counted. */
  private static final int UNCOUNTED_SEGMENTS = 3;

  /** The part of the dead share that is left, however small the store. */
  private static final double LEAST_SHARE = 0.7;

  static BlobLimits of(Config config) {
    return new BlobLimits(
        config.get(OptionKeys.VALUES_GARBAGE) / 100.0, config.get(OptionKeys.VALUES_SEGMENT));
  }

  /**
   * Returns the limits for a tree's files. A load makes no garbage, and keeps its large segments.
   */
  BlobLimits fittedTo(TreeState state) {
    long all = state.blobs().stream().mapToLong(BlobFileMetadata::bytes).sum();
    long live = state.blobs().stream().mapToLong(state.garbage()::liveIn).sum();
    if (all - live <= deadShare / 8 * all) {
      return this;
    }
    long segment =
        Longs.constrainToRange(
            all / SEGMENTS_IN_STORE, Math.max(1, segmentBytes / MAX_SHRINK), segmentBytes);
    double uncounted = (double) UNCOUNTED_SEGMENTS * segment / all;
    return new BlobLimits(Math.max(LEAST_SHARE * deadShare, deadShare - uncounted), segment);
  }
}
