package dev.tegula.internal.write;

import dev.tegula.StoreFullException;
import dev.tegula.internal.compaction.Purge;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Admits writes while the {@link SpaceManager} has room for them, and has garbage reclaimed when it
 * has none. It belongs to the holder of the commit lock.
 */
public final class SpaceAdmission {
  /** The most that a table adds to a write. */
  private static final int ENTRY_OVERHEAD = 48;

  /** The most padding that storage is expected to add to a WAL record. */
  private static final int FRAME_PADDING = 4 << 10;

  /** Writers take space in grants of this size, so that most writes need no lock for it. */
  private static final long MAX_CREDIT = 4 << 20;

  /** While this is unchanged, another full compaction cannot free anything. */
  private record History(long sequence, long snapshotsReleased) {}

  private final LsmTree tree;
  private final SpaceManager space;
  private final WriteController controller;
  private final JobScheduler scheduler;
  private final Snapshots snapshots;
  private long credit;
  private boolean creditCoversPuts;
  private BooleanSupplier purgeEnded = () -> true;
  private @Nullable History exhausted;

  public SpaceAdmission(
      LsmTree tree,
      SpaceManager space,
      JobScheduler scheduler,
      Snapshots snapshots,
      WriteController controller) {
    this.tree = tree;
    this.space = space;
    this.scheduler = scheduler;
    this.snapshots = snapshots;
    this.controller = controller;
  }

  /** Returns the most that flushing a batch will write. */
  static long weight(Batch batch) {
    return batch.encoded().size() + (long) ENTRY_OVERHEAD * batch.count();
  }

  /** A batch is logged, flushed, and then read and written by a merge. */
  private static long cost(Batch batch) {
    return 2 * weight(batch) + batch.encoded().size() + FRAME_PADDING;
  }

  private static boolean hasPuts(Batch batch) {
    return batch.largestValue() >= 0;
  }

  /** Takes space for a batch if there is enough, beside what the active memtable will need. */
  boolean tryAdmit(Batch batch, long activeWeight) {
    if (space.isUnlimited()) {
      return true;
    }
    if (cost(batch) > credit || (hasPuts(batch) && !creditCoversPuts)) {
      grant(batch, room(batch) - 2 * activeWeight);
    }
    boolean admitted = cost(batch) <= credit;
    credit = admitted ? credit - cost(batch) : 0;
    return admitted;
  }

  private long room(Batch batch) {
    return space.spare() + (hasPuts(batch) ? 0 : space.keptForDeletes());
  }

  private void grant(Batch batch, long room) {
    credit = Math.min(room, Math.max(MAX_CREDIT, cost(batch)));
    creditCoversPuts = hasPuts(batch);
  }

  /**
   * Waits for space. Every write up to {@code sequence} must have been flushed.
   *
   * @throws StoreFullException if all that could be reclaimed has been
   */
  void admit(Batch batch, long sequence) {
    History now = new History(sequence, snapshots.released());
    boolean hopeless = now.equals(exhausted) || cost(batch) > space.usable();
    AtomicBoolean admitted = new AtomicBoolean();
    // Room comes and goes as jobs end and start, so it is taken the moment that it is seen.
    BooleanSupplier done =
        controller.inTime(
            () -> {
              admitted.set(admitted.get() || tryAdmit(batch, 0));
              return admitted.get();
            });
    scheduler.await(() -> done.getAsBoolean() || purgeEnded.getAsBoolean());
    if (!admitted.get() && !hopeless) {
      // The purge continues after this write is admitted, so that the next does not stall at once.
      long plenty = space.usable() / 16;
      Purge purge = new Purge(sequence, null, () -> admitted.get() && space.spare() >= plenty);
      tree.compactions.start(purge);
      purgeEnded = purge::hasEnded;
      scheduler.await(() -> done.getAsBoolean() || purgeEnded.getAsBoolean());
      tree.collectBlobs(done);
    }
    scheduler.await(() -> done.getAsBoolean() || scheduler.isIdle());
    if (!admitted.get() && !hasPuts(batch)) {
      grant(batch, space.unclaimed() / 4); // Only a delete can free space, so it uses headroom.
    }
    if (!done.getAsBoolean()) {
      exhausted = hopeless ? exhausted : now;
      throw space.noRoomFor(
          "a write of %s bytes. Delete keys, or close old snapshots and cursors, and writes resume."
              .formatted(batch.userBytes()));
    }
  }
}
