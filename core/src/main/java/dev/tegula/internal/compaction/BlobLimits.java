package dev.tegula.internal.compaction;

import com.google.common.primitives.Longs;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.version.TreeState;

/**
 * How much garbage a tree's blob files may hold, and how large its WAL segments grow.
 *
 * <p>Unflushed segments and the file being collected take space on top of the garbage that is
 * counted. In a store of a few gigabytes they can double the overhead. So under {@code
 * values.threshold=auto} segments are smaller until the store is large.
 *
 * @param deadShare the share of the files' bytes that may be dead
 * @param segmentBytes the size at which a segment with blobs is flushed
 */
record BlobLimits(double deadShare, long segmentBytes) {
  /** The target ratio of the total size of the blob files to the size of one segment. */
  private static final int SEGMENTS_IN_STORE = 40;

  /** A segment is at most this many times smaller than {@code values.segment}. */
  private static final int MAX_SHRINK = 8;

  /** Garbage may take this much of the space that live data leaves. */
  private static final double SHARE_OF_ROOM = 0.3;

  /** Collecting less than this would copy a file for next to nothing. */
  private static final double LEAST_DEAD_SHARE = 0.03;

  static BlobLimits of(Config config) {
    return new BlobLimits(
        config.get(OptionKeys.VALUES_GARBAGE) / 100.0, config.get(OptionKeys.VALUES_SEGMENT));
  }

  /**
   * Returns the limits for a tree's files. A tree with little garbage, as during an initial load,
   * keeps the configured segment size.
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
    return new BlobLimits(deadShare, segment);
  }

  /**
   * Returns limits under which collection starts before garbage has taken all the spare space.
   * Otherwise writers would stop each time that it ran out.
   */
  BlobLimits within(long spare, TreeState state) {
    long all = state.blobs().stream().mapToLong(BlobFileMetadata::bytes).sum();
    long live = state.blobs().stream().mapToLong(state.garbage()::liveIn).sum();
    double room = Math.max(0, all - live + spare) * SHARE_OF_ROOM;
    return new BlobLimits(
        Math.min(deadShare, Math.max(LEAST_DEAD_SHARE, room / (live + room + 1))), segmentBytes);
  }
}
