package dev.tegula.internal.write;

import dev.tegula.Durability;
import dev.tegula.Stats.Stall;
import dev.tegula.StoreException;
import dev.tegula.internal.background.FlushScheduler;
import dev.tegula.internal.background.ImmutableMemtable;
import dev.tegula.internal.background.IngestJob;
import dev.tegula.internal.background.JobScheduler;
import dev.tegula.internal.background.Jobs;
import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.wal.Wal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The active memtable, and the rules for replacing it, which are the store's back-pressure.
 *
 * <p>It belongs to whoever holds the {@link CommitPipeline}'s lock, and before that to recovery.
 * All the writes of a memtable are in one segment of the log, and it is sealed only when they are
 * visible.
 */
public final class MemtableManager {
  /** A memtable is full once its log has taken this many times its size in padding. */
  private static final int PADDING_FACTOR = 4;

  /** A segment with little more padding than this is in few enough pieces to be kept. */
  private static final int NEGLIGIBLE_PADDING = 4 << 10;

  /**
   * The bounds on unflushed writes.
   *
   * @param size at which a memtable is full
   * @param count how many memtables there may be, the active one included
   * @param threshold the size from which a value stays in the log, or {@link Memtable#NO_THRESHOLD}
   * @param segmentSize at which a memtable that has such values is full, however little it holds
   * @param keepsSegments whether the log is on the storage where value files belong
   */
  public record Limits(
      long size, int count, int threshold, long segmentSize, boolean keepsSegments) {}

  private final ReadStates readStates;
  private final Wal wal;
  private final Sequencer sequencer;
  private final Jobs jobs;
  private final JobScheduler background;
  private final FlushScheduler flusher;
  private final Limits limits;
  private final WriteController stalls;
  private final SpaceAdmission admission;
  private WriteBufferManager.@Nullable Account account;
  private MemtableHandle active;

  /** The number of the last write. */
  private long sequence;

  /** Where the active memtable's last batch ends in its segment, unless it was recovered. */
  private long logged;

  /** The size of its logged writes whose values stayed in the log. */
  private long separated;

  /** What storage has added to its segment. */
  private long padding;

  /** The most that flushing it will write. */
  private long weight;

  /** How far the store will have got when all sealed memtables are flushed. */
  private FlushPoint sealed;

  public MemtableManager(
      ReadStates readStates,
      Wal wal,
      Sequencer sequencer,
      Jobs jobs,
      Limits limits,
      WriteController stalls,
      FlushPoint flushed) {
    this.readStates = readStates;
    this.wal = wal;
    this.sequencer = sequencer;
    this.jobs = jobs;
    this.background = jobs.shop().background();
    this.admission = new SpaceAdmission(jobs, stalls);
    this.flusher = jobs.flusher();
    this.limits = limits;
    this.stalls = stalls;
    this.sequence = flushed.sequence();
    this.sealed = flushed;
    this.active = fresh(flushed.firstSegment());
    readStates.add(active);
    sequencer.reset(sequence);
  }

  /** Takes memory from a budget, from the first write on. */
  public void chargeTo(WriteBufferManager.Account budget) {
    account = budget;
    MemtableHandle empty = active;
    active = fresh(empty.values().segment());
    readStates.add(active);
    readStates.install(readStates.version(), empty, List.of());
  }

  private MemtableHandle fresh(long segment) {
    long size =
        account == null ? limits.size() : Math.min(limits.size(), account.largestMemtable());
    long likely = account == null ? size : Math.min(size, account.likelyMemtable());
    return new MemtableHandle(
        new Memtable(size, likely, readStates.order),
        new WalBlobs(wal.files(), segment),
        sequence + 1);
  }

  long sequence() {
    return sequence;
  }

  KeyOrder order() {
    return readStates.order;
  }

  private Memtable active() {
    return active.memtable();
  }

  /** Stages the next batch in the active memtable, waiting if need be for room and for a log. */
  int stage(Batch batch) {
    background.check();
    restoreWal();
    if (active().isFullFor(batch)
        || (logged >= limits.segmentSize() && separated > 0)
        || padding > PADDING_FACTOR * limits.size()
        || isOutOfReach(batch, logged)
        || (account != null && account.isAsked())) {
      rotate();
    }
    if (account != null && account.isSpent()) {
      awaitMemory(account);
    }
    if (!admission.tryAdmit(batch, weight)) {
      drain(Stall.SPACE);
      stalls.during(Stall.SPACE, () -> admission.admit(batch, sequence));
    }
    try {
      return copyIn(batch);
    } catch (StoreException outOfMemory) {
      drain(Stall.MEMTABLES);
      jobs.collector().await();
      return copyIn(batch);
    }
  }

  /** If no store will give memory back, this one at least holds no more than one write. */
  private void awaitMemory(WriteBufferManager.Account budget) {
    budget.relieve();
    if (budget.isAsked()) {
      rotate();
    }
    budget.whileWaiting(
        () -> stalls.until(Stall.BUDGET, () -> !budget.isSpent() || !budget.isDraining()));
    if (budget.isSpent() && !active().isEmpty()) {
      drain(Stall.BUDGET);
    }
  }

  private void charge() {
    if (account != null && account.charge(active().memory())) {
      account.relieve();
    }
  }

  private int copyIn(Batch batch) {
    if (readStates.scanned) {
      active().keepSorted();
    }
    int staged = active().stage(batch, sequence + 1, limits.threshold());
    charge();
    return staged;
  }

  private boolean isOutOfReach(Batch batch, long offset) {
    return offset > BlobHandle.MAX_BATCH_OFFSET && batch.largestValue() >= limits.threshold();
  }

  /** Logs and links the batch that was staged last. */
  void commit(Batch batch, int staged, Durability durability) {
    long offset = wal.append(sequence + 1, batch, durability != Durability.BUFFERED);
    padding = wal.padding();
    weight += SpaceAdmission.weight(batch);
    sequence += batch.count();
    logged = offset + batch.encoded().size();
    separated = active().separatedBytes();
    active().link(staged, offset);
  }

  /** Waits for the flushes that a fenced log needs. */
  void restoreWal() {
    background.checkAlive();
    if (wal.isFenced()) {
      drain(Stall.LOG);
    }
  }

  private void drain(Stall reason) {
    seal();
    stalls.until(reason, () -> flusher.queued() == 0);
  }

  /** Seals the active memtable, once there is room for it. */
  void rotate() {
    background.check();
    restoreWal();
    if (!active().isEmpty()) {
      stalls.until(Stall.COMPACTION, () -> !jobs.compactor().stalls());
      stalls.until(Stall.MEMTABLES, () -> flusher.queued() < limits.count() - 1);
    }
    seal();
  }

  /** Seals the active memtable if that holds no one up. */
  void rotateIfQuiet() {
    if (!background.isClosing()
        && background.isHealthy()
        && flusher.queued() < limits.count() - 1
        && !jobs.compactor().stalls()) {
      seal();
    }
  }

  /**
   * Commits a bulk load as the next write. Until that is visible a snapshot keeps what it replaces.
   * If the commit fails, it is in doubt until the flush that a fenced log needs.
   */
  void commit(IngestJob load) {
    background.check();
    drain(Stall.MEMTABLES);
    restoreWal();
    FlushPoint flushPoint = new FlushPoint(sequence + 1, sealed.firstSegment());
    Snapshots.Hold before = jobs.shop().snapshots().take();
    try {
      load.commit(flushPoint, active);
      sequence++;
      sealed = flushPoint;
      active = fresh(flushPoint.firstSegment());
      readStates.add(active);
      sequencer.publish(sequence);
    } catch (RuntimeException e) {
      wal.fence();
      throw e;
    } catch (Error e) {
      jobs.fatalError().set(e);
      throw e;
    } finally {
      before.release();
    }
  }

  /** Queues the active memtable for flushing, unless neither it nor the log has anything. */
  public void seal() {
    sequencer.await(sequence);
    try {
      seal(wal.roll());
    } catch (RuntimeException | Error e) {
      // Otherwise a later flush could discard the log of a memtable that was never queued.
      jobs.fatalError().set(e);
      throw e;
    }
  }

  private void seal(long nextSegment) {
    FlushPoint flushPoint = new FlushPoint(sequence, nextSegment);
    if (!active().isEmpty() || !flushPoint.equals(sealed)) {
      boolean keepable = limits.keepsSegments() && padding <= NEGLIGIBLE_PADDING + logged / 256;
      ImmutableMemtable full =
          new ImmutableMemtable(
              active,
              flushPoint,
              separated,
              keepable ? logged : 0,
              weight,
              account == null ? () -> {} : account.seal());
      active = fresh(nextSegment);
      readStates.add(active);
      sealed = flushPoint;
      logged = 0;
      separated = 0;
      padding = 0;
      weight = 0;
      flusher.add(full);
    }
  }

  /**
   * Applies a batch from the log. Should the memtables run out, as when they have been made
   * smaller, some are flushed first. If that fails recovery goes on, since the store must open for
   * reading.
   */
  public void replay(long first, Batch batch, long segment, long offset) {
    if (active().isFullFor(batch) || segment != active.values().segment()) {
      seal(segment);
      if (flusher.queued() > limits.count()) {
        flusher.tryDrainTo(limits.count() - 1);
      }
    }
    int threshold = isOutOfReach(batch, offset) ? Memtable.NO_THRESHOLD : limits.threshold();
    active().link(active().stage(batch, first, threshold), offset);
    sequence = first + batch.count() - 1;
    weight += SpaceAdmission.weight(batch);
    separated = active().separatedBytes();
    if (account != null) {
      account.charge(active().memory());
    }
    sequencer.reset(sequence);
  }
}
