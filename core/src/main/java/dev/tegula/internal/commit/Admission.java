package dev.tegula.internal.commit;

import dev.tegula.StoreFullException;
import dev.tegula.internal.background.Background;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.background.Space;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.view.Snapshots;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets writes in as far as there is {@link Space} for them, and has garbage reclaimed when there is
 * not. It belongs to whoever holds the {@link Committer}'s lock.
 */
final class Admission {
  /** The most that a table adds to a write. */
  private static final int ENTRY_OVERHEAD = 48;

  /** The most that storage is expected to add to a frame of the log. */
  private static final int FRAME_PADDING = 4 << 10;

  /** Writers look at the budget again after this much. */
  private static final long MAX_CREDIT = 4 << 20;

  /** All that decides whether another full compaction could free anything. */
  private record Moment(long sequence, long snapshotsReleased) {}

  private final Jobs jobs;
  private final Space space;
  private final Background background;
  private final Snapshots snapshots;
  private long credit;
  private boolean creditCoversPuts;
  private BooleanSupplier reliefEnded = () -> true;
  private @Nullable Moment exhausted;

  Admission(Jobs jobs) {
    this.jobs = jobs;
    this.space = jobs.shop().space();
    this.background = jobs.shop().background();
    this.snapshots = jobs.shop().snapshots();
  }

  /** Returns the most that flushing a batch will write. */
  static long weight(Batch batch) {
    return batch.encoded().size() + (long) ENTRY_OVERHEAD * batch.count();
  }

  private static long cost(Batch batch) {
    return weight(batch) + batch.encoded().size() + FRAME_PADDING;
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
      grant(batch, room(batch) - activeWeight);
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
    BooleanSupplier roomy = () -> room(batch) >= cost(batch);
    Moment now = new Moment(sequence, snapshots.released());
    background.await(() -> roomy.getAsBoolean() || reliefEnded.getAsBoolean());
    if (!roomy.getAsBoolean() && !now.equals(exhausted) && cost(batch) < space.usable()) {
      reclaim(sequence, cost(batch), roomy);
    }
    background.await(() -> roomy.getAsBoolean() || background.isIdle());
    // What jobs have begun since, they began within the headroom.
    grant(batch, Math.max(room(batch), hasPuts(batch) ? 0 : space.unclaimed() / 4));
    if (!tryAdmit(batch, 0)) {
      exhausted = cost(batch) < space.usable() ? now : exhausted;
      throw new StoreFullException(
          "The zones in "
              + background.location()
              + " have no room for a write of "
              + batch.userBytes()
              + " bytes. Delete keys, or close old snapshots and cursors, and writes resume.");
    }
  }

  /** The compaction goes on after the writer has, so that the next one does not wait at once. */
  private void reclaim(long sequence, long cost, BooleanSupplier roomy) {
    long plenty = cost + space.usable() / 16;
    reliefEnded = jobs.compactor().startPurge(sequence, () -> space.spare() >= plenty);
    background.await(() -> roomy.getAsBoolean() || reliefEnded.getAsBoolean());
    jobs.reclaimer().sweep(roomy);
  }
}
