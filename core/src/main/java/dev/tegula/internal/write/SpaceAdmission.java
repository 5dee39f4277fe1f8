package dev.tegula.internal.write;

import com.google.common.primitives.Longs;
import dev.tegula.StoreFullException;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.ReserveScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Admits writes while the {@link SpaceManager} has room for them, and makes them wait for garbage
 * to be reclaimed when it has none. It belongs to the holder of the commit lock.
 */
public final class SpaceAdmission {
  /** The most that a table adds to a write. */
  private static final int ENTRY_OVERHEAD = 48;

  /** The most padding that storage is expected to add to a WAL record. */
  private static final int FRAME_PADDING = 4 << 10;

  /** Writers take space in grants of this size, so that most writes need no lock for it. */
  private static final long MAX_CREDIT = 4 << 20;

  /** Other programs use a directory's disk too, so its grants grow only with the memtable. */
  private static final long MIN_CREDIT = 64 << 10;

  private static final long KEPT_FOR_RANGES = 64 << 10;

  /** While this is unchanged, another full compaction cannot free anything. */
  private record History(long sequence, long snapshotsReleased, boolean forPuts) {}

  private final Keyspaces keyspaces;
  private final SpaceManager space;
  private final ReserveScheduler reserve;
  private final WriteController controller;
  private final JobScheduler scheduler;
  private final Snapshots snapshots;
  private long credit;
  private boolean creditCoversPuts;
  private BooleanSupplier purgeEnded = () -> true;
  private @Nullable History exhausted;

  public SpaceAdmission(
      Keyspaces keyspaces,
      SpaceManager space,
      ReserveScheduler reserve,
      JobScheduler scheduler,
      Snapshots snapshots,
      WriteController controller) {
    this.keyspaces = keyspaces;
    this.space = space;
    this.reserve = reserve;
    this.scheduler = scheduler;
    this.snapshots = snapshots;
    this.controller = controller;
  }

  /** Returns the most that flushing a batch will write. */
  static long weight(Batch batch) {
    return batch.encoded().size() + (long) ENTRY_OVERHEAD * batch.count();
  }

  /** A batch is logged, flushed, and then read and written by a merge. */
  private long cost(Batch batch) {
    return 2 * weight(batch)
        + batch.encoded().size()
        + (space.isZoned() ? FRAME_PADDING : ENTRY_OVERHEAD);
  }

  private static boolean hasPuts(Batch batch) {
    return batch.largestValue() >= 0;
  }

  /** Takes space for a batch if there is enough, beside what the active memtable will need. */
  boolean tryAdmit(Batch batch, long activeWeight) {
    long cost = cost(batch);
    if (cost > credit || (hasPuts(batch) && !creditCoversPuts)) {
      grant(batch, room(batch) - 2 * activeWeight, activeWeight);
    }
    boolean admitted = cost <= credit;
    credit = admitted ? credit - cost : 0;
    return admitted;
  }

  /** Ends the current grant, because the active memtable has been sealed. */
  void reset() {
    credit = 0;
    space.setActive(0);
  }

  private long room(Batch batch) {
    return space.spare() + (hasPuts(batch) ? 0 : space.keptForDeletes());
  }

  private void grant(Batch batch, long room, long activeWeight) {
    long usual =
        space.isZoned()
            ? MAX_CREDIT
            : Longs.constrainToRange(activeWeight / 2, MIN_CREDIT, MAX_CREDIT);
    credit = Math.min(room, Math.max(usual, cost(batch)));
    creditCoversPuts = hasPuts(batch);
    if (!space.isZoned() && credit >= cost(batch)) {
      space.setActive(activeWeight + credit / 2);
      space.makeRoom(credit / 2);
      reserve.wake();
    }
  }

  /**
   * Waits for space. Every write up to {@code sequence} must have been flushed.
   *
   * @throws StoreFullException if all that could be reclaimed has been
   */
  void admit(Batch batch, long sequence) {
    History now = new History(sequence, snapshots.released(), hasPuts(batch));
    boolean hopeless = now.equals(exhausted) || space.exceedsZones(cost(batch));
    AtomicBoolean admitted = new AtomicBoolean();
    // Room comes and goes as jobs end and start, so it is taken the moment that it is seen.
    BooleanSupplier done =
        controller.inTime(
            () -> {
              admitted.set(admitted.get() || tryAdmit(batch, 0));
              return admitted.get();
            });
    if (space.isZoned()) {
      awaitPurge(done);
      if (!admitted.get() && !hopeless) {
        purge(sequence, admitted);
        awaitPurge(done);
      }
    }
    // In a directory a full compaction could take hours, and another program may be what filled the
    // disk.
    if (!admitted.get() && !hopeless && !(space.isZoned() && hasPuts(batch))) {
      cleanUp(batch);
    }
    if (!hopeless) {
      keyspaces.all().forEach(tree -> tree.collectBlobs(done));
    }
    scheduler.await(() -> done.getAsBoolean() || scheduler.isIdle());
    if (!admitted.get() && !hasPuts(batch)) {
      // Only a delete can free space, so it uses headroom. The last of that is for range deletes.
      long kept = space.isZoned() || batch.hasRanges() ? 0 : KEPT_FOR_RANGES;
      grant(batch, (space.unclaimed() - kept) / 4, 0);
    }
    if (!done.getAsBoolean()) {
      exhausted = hopeless ? exhausted : now;
      throw space.noRoomFor(
          "a write of %s bytes. Delete keys, %sor close old snapshots and cursors, and writes resume."
              .formatted(batch.userBytes(), space.isZoned() ? "" : "free some space, "));
    }
  }

  /**
   * Asks clean-up to rewrite tables one at a time. It waits for ample room, since a writer that
   * took each few bytes as they came would flush a tiny table every time.
   */
  private void cleanUp(Batch batch) {
    BooleanSupplier ample =
        controller.inTime(() -> room(batch) >= cost(batch) + space.keptForDeletes() / 2);
    if (!ample.getAsBoolean()) {
      space.noteShortage(!hasPuts(batch));
      keyspaces.all().forEach(LsmTree::requestCleanup);
      scheduler.await(() -> ample.getAsBoolean() || scheduler.isIdle());
    }
  }

  /**
   * A purge whose compactions keep failing never ends, so this throws for a failure in any
   * keyspace.
   */
  private void awaitPurge(BooleanSupplier done) {
    scheduler.await(() -> done.getAsBoolean() || purgeEnded.getAsBoolean(), scheduler::checkAll);
  }

  /** The purge continues after this write is admitted, so that the next does not stall at once. */
  private void purge(long sequence, AtomicBoolean admitted) {
    long plenty = space.usable() / 16;
    BooleanSupplier enough = () -> admitted.get() && space.spare() >= plenty;
    List<BooleanSupplier> purges =
        keyspaces.all().stream().map(tree -> tree.startPurge(sequence, enough)).toList();
    purgeEnded = () -> purges.stream().allMatch(BooleanSupplier::getAsBoolean);
  }
}
