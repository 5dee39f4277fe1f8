package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.spi.Run;
import java.util.HashMap;
import java.util.Map;

/**
 * The garbage of each blob file and table, counted in bytes as it arises. Immutable.
 *
 * <p>The counts ignore snapshots, and some bytes are counted twice. So they only guide the choice
 * of what to rewrite: nothing is dropped because of them.
 *
 * @param blobs by the first sequence number of the file
 * @param tables by run id, for the tables that have large values which newer tables hide
 */
public record GarbageCounts(Map<Long, BlobUsage> blobs, Map<Long, DeadBytes> tables) {
  public static final GarbageCounts NONE = new GarbageCounts(Map.of(), Map.of());

  /** Clean-up rewrites a table only if at least this share of it is dead. */
  public static final double WORTHWHILE = 0.3;

  /**
   * The live bytes of a blob file.
   *
   * @param live the {@linkplain BlobRecord#size size} of its live blobs, which double counting can
   *     make negative
   * @param complete false if blobs may have died before counting began
   */
  public record BlobUsage(long live, boolean complete) {
    BlobUsage minus(long dead) {
      return new BlobUsage(live - dead, complete);
    }
  }

  /**
   * The dead bytes of a table.
   *
   * @param sequence the sequence number at which they had died, or at which their share first
   *     reached {@link #WORTHWHILE}
   */
  public record DeadBytes(long bytes, long sequence) {}

  public BlobUsage usageOf(BlobFileMetadata file) {
    BlobUsage usage = blobs.get(file.firstSequence());
    return usage == null ? new BlobUsage(file.bytes() + file.savedBytes(), false) : usage;
  }

  /** Returns the size that a blob file would have after a rewrite, if that is less than it has. */
  public long liveIn(BlobFileMetadata file) {
    return sizeAfterRewrite(file, usageOf(file).live);
  }

  /** Returns the same for a file whose needed blobs have a given size. */
  public static long sizeAfterRewrite(BlobFileMetadata file, long needed) {
    // Live and dead blobs are assumed to compress alike.
    long saved =
        file.savedBytes() == 0
            ? 0
            : (long) ((double) needed / file.plainBytes() * file.savedBytes());
    return needed <= 0 ? 0 : Math.min(file.bytes(), needed - saved + BlobFileWriter.FILE_OVERHEAD);
  }

  public DeadBytes deadIn(Run run) {
    return tables.getOrDefault(run.id(), new DeadBytes(0, 0));
  }

  GarbageCounts apply(VersionEdit edit) {
    Map<Long, BlobUsage> usage = new HashMap<>(blobs);
    edit.removedBlobs().forEach(file -> usage.remove(file.firstSequence()));
    usage.putAll(edit.garbage().blobs);

    Map<Long, DeadBytes> dead = new HashMap<>(tables);
    edit.removed().forEach(run -> dead.remove(run.id()));
    for (VersionEdit.Placed placed : edit.added()) {
      // A run that moves keeps its count.
      dead.compute(placed.run().id(), (id, none) -> tables.get(id));
    }
    dead.putAll(edit.garbage().tables);
    return new GarbageCounts(usage, dead);
  }
}
