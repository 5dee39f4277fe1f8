package dev.tegula.internal.write;

import dev.tegula.StoreFullException;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.SpaceManager;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.read.Snapshots;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets writes in as far as there is {@link SpaceManager} for them, and has garbage reclaimed when
 * there is not. It belongs to whoever holds the {@link CommitPipeline}'s lock.
 */
final class SpaceAdmission {
  /** The most that a table adds to a write. */
  private static final int ENTRY_OVERHEAD = 48;

  /** The most that storage is expected to add to a frame of the log. */
  private static final int FRAME_PADDING = 4 << 10;

  /** Writers look at the budget again after this much. */
  private static final long MAX_CREDIT = 4 << 20;

  /** All that decides whether another full compaction could free anything. */
  private record Moment(long sequence, long snapshotsReleased) {}

  private final Jobs jobs;
  private final SpaceManager space;
  private final WriteController stalls;
  private final JobScheduler background;
  private final Snapshots snapshots;
  private long credit;
  private boolean creditCoversPuts;
  private BooleanSupplier reliefEnded = () -> true;
  private @Nullable Moment exhausted;

  SpaceAdmission(Jobs jobs, WriteController stalls) {
    this.stalls = stalls;
    this.jobs = jobs;
    this.space = jobs.shop().space();
    this.background = jobs.shop().background();
    this.snapshots = jobs.shop().snapshots();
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

  /** Takes room for a batch, beside an active memtable of some weight, if there is any. */
  boolean tryAdmit(Batch batch, long activeWeight) {
    if (space.isEndless()) {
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
   * Waits for room, with every write up to the sequence number flushed.
   *
   * @throws StoreFullException if all that could be reclaimed has been
   */
  void admit(Batch batch, long sequence) {
    Moment now = new Moment(sequence, snapshots.released());
    boolean hopeless = now.equals(exhausted) || cost(batch) > space.usable();
    AtomicBoolean admitted = new AtomicBoolean();
    // Room comes and goes as jobs end and start, so it is taken the moment that it is seen.
    BooleanSupplier done =
        stalls.inTime(
            () -> {
              admitted.set(admitted.get() || tryAdmit(batch, 0));
              return admitted.get();
            });
    background.await(() -> done.getAsBoolean() || reliefEnded.getAsBoolean());
    if (!admitted.get() && !hopeless) {
      // It goes on after this writer has, so that the next one does not wait at once.
      long plenty = space.usable() / 16;
      reliefEnded =
          jobs.compactor()
              .startPurge(sequence, null, () -> admitted.get() && space.spare() >= plenty);
      background.await(() -> done.getAsBoolean() || reliefEnded.getAsBoolean());
      jobs.reclaimer().sweep(done);
    }
    background.await(() -> done.getAsBoolean() || background.isIdle());
    if (!admitted.get() && !hasPuts(batch)) {
      grant(batch, space.unclaimed() / 4); // Eating into the headroom is the only way out.
    }
    if (!done.getAsBoolean()) {
      exhausted = hopeless ? exhausted : now;
      throw new StoreFullException(
          "The zones in "
              + background.location()
              + " have no room for a write of "
              + batch.userBytes()
              + " bytes. Delete keys, or close old snapshots and cursors, and writes resume.");
    }
  }
}
