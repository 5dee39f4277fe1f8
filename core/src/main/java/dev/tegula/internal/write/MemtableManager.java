package dev.tegula.internal.write;

import dev.tegula.Durability;
import dev.tegula.Stats.Stall;
import dev.tegula.StoreException;
import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.directory.ScratchMemory;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.keyspace.FlushScheduler;
import dev.tegula.internal.keyspace.ImmutableMemtable;
import dev.tegula.internal.keyspace.IngestJob;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.schedule.ErrorHandler;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.util.DirectLimit;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.wal.Wal;
import org.jspecify.annotations.Nullable;

/**
 * Owns the active memtable, and decides when to seal it and when writers must stall.
 *
 * <p>It belongs to recovery at first, and then to the holder of the commit lock. All the writes of
 * a memtable are in one WAL segment, and it is sealed only once they are all visible.
 */
public final class MemtableManager {
  /** A memtable is full once the padding in its WAL segment is this many times its size. */
  private static final int PADDING_FACTOR = 4;

  /** A segment with much more padding than this is too fragmented to keep as a blob file. */
  private static final int NEGLIGIBLE_PADDING = 4 << 10;

  private final LsmTree tree;
  private final Wal wal;
  private final Sequencer sequencer;
  private final JobScheduler scheduler;
  private final ErrorHandler errors;
  private final ObsoleteFileDeleter deleter;
  private final FlushScheduler flushes;
  private final WriteController controller;
  private final SpaceAdmission admission;
  private final WriteBufferManager.@Nullable Account account;
  private final long maxSize;
  private final int maxCount;
  private final int blobThreshold;

  /** A memtable with blobs is also full when its WAL segment has this size. */
  private final long maxSegmentSize;

  /** Whether the WAL is on the same storage as the blob files, so that a segment can become one. */
  private final boolean keepsSegments;

  private MemtableHandle active;

  /** The number of the last write. */
  private long sequence;

  /** Where the active memtable's last batch ends in its segment, unless it was recovered. */
  private long logged;

  /** The size of its writes whose values stayed in the WAL. */
  private long separated;

  /** The padding that storage has added to its segment. */
  private long padding;

  /** The most that flushing it will write. */
  private long weight;

  private boolean recovered;
  private boolean hasWritten;

  /** The flush point of the newest immutable memtable. */
  private FlushPoint sealed;

  public MemtableManager(
      LsmTree tree,
      Wal wal,
      Sequencer sequencer,
      JobScheduler scheduler,
      ErrorHandler errors,
      ObsoleteFileDeleter deleter,
      WriteController controller,
      SpaceAdmission admission,
      Config config,
      boolean keepsSegments,
      WriteBufferManager.@Nullable Account account,
      FlushPoint flushed) {
    this.tree = tree;
    this.flushes = tree.flushes;
    this.wal = wal;
    this.sequencer = sequencer;
    this.scheduler = scheduler;
    this.errors = errors;
    this.deleter = deleter;
    this.controller = controller;
    this.admission = admission;
    this.maxSize = config.get(OptionKeys.MEMTABLE_SIZE);
    this.maxCount = config.get(OptionKeys.MEMTABLE_COUNT);
    this.blobThreshold = config.threshold();
    this.maxSegmentSize = config.get(OptionKeys.VALUES_SEGMENT);
    this.keepsSegments = keepsSegments;
    this.account = account;
    this.sequence = flushed.sequence();
    this.sealed = flushed;
    this.active = addMemtable(flushed.firstSegment());
    sequencer.reset(sequence);
  }

  private MemtableHandle addMemtable(long segment) {
    long size = account == null ? maxSize : Math.min(maxSize, account.largestMemtable());

    return tree.addMemtable(size, segment, sequence + 1, this::allocate);
  }

  /** A writer can flush and try again. Recovery may be unable to, so it never runs out. */
  private DirectMemory allocate(int size) {
    if (recovered) {
      return new DirectMemory(size);
    }
    try {
      return DirectLimit.isScarce(size) ? ScratchMemory.allocate(size) : new DirectMemory(size);
    } catch (StoreException e) {
      return DirectLimit.isScarce(size) ? new DirectMemory(size) : ScratchMemory.allocate(size);
    }
  }

  public void endRecovery() {
    recovered = true;
  }

  long sequence() {
    return sequence;
  }

  KeyOrder order() {
    return tree.order();
  }

  private Memtable active() {
    return active.memtable();
  }

  /** Stages the next batch in the active memtable, waiting for memory, space and a usable WAL. */
  int stage(Batch batch) {
    scheduler.check();
    if (!hasWritten) {
      awaitFirstPass();
    }
    restoreWal();
    if (active().isFullFor(batch)
        || (logged >= maxSegmentSize && separated > 0)
        || padding > PADDING_FACTOR * maxSize
        || isOutOfReach(batch, logged)
        || (account != null && account.isAsked())) {
      rotate();
    }
    if (account != null && account.isSpent()) {
      awaitMemory(account);
    }
    if (!admission.tryAdmit(batch, weight)) {
      drain(Stall.SPACE);
      controller.during(Stall.SPACE, () -> admission.admit(batch, sequence));
    }
    try {
      return copyIn(batch);
    } catch (StoreException outOfMemory) {
      drain(Stall.MEMTABLES);
      if (account != null) {
        account.relieveAll();
        account.whileWaiting(() -> controller.until(Stall.MEMTABLES, () -> !account.isDraining()));
      }
      deleter.await();
      return copyIn(batch);
    }
  }

  /**
   * The first pass works out how much space to keep from writers, and whether they should wait. A
   * program that never fills a memtable would otherwise add to level 0 at every close, without
   * limit.
   */
  private void awaitFirstPass() {
    scheduler.awaitPass();
    controller.until(Stall.COMPACTION, () -> !tree.stallsWrites());
    hasWritten = true;
  }

  /** Waits for the budget. If no store can free memory, this one flushes before each write. */
  private void awaitMemory(WriteBufferManager.Account budget) {
    budget.relieve();
    if (budget.isAsked()) {
      rotate();
    }
    budget.whileWaiting(
        () -> controller.until(Stall.BUDGET, () -> !budget.isSpent() || !budget.isDraining()));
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
    if (tree.isScanned()) {
      active().keepSorted();
    }
    int staged = stage(batch, sequence + 1, blobThreshold);
    charge();
    return staged;
  }

  private int stage(Batch batch, long first, int threshold) {
    if (account != null && active().isEmpty()) {
      active().expect(account.likelyMemtable());
    }
    return active().stage(batch, first, threshold);
  }

  private boolean isOutOfReach(Batch batch, long offset) {
    return offset > BlobHandle.MAX_BATCH_OFFSET && batch.largestValue() >= blobThreshold;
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

  /** If the WAL is fenced, flushes every memtable so that a new WAL can begin. */
  void restoreWal() {
    errors.checkWritable();
    if (wal.isFenced()) {
      drain(Stall.LOG);
    }
  }

  private void drain(Stall reason) {
    seal();
    controller.until(reason, () -> flushes.queued() == 0);
  }

  /** Seals the active memtable, once there is room for it. */
  void rotate() {
    scheduler.check();
    restoreWal();
    if (!active().isEmpty()) {
      controller.until(Stall.COMPACTION, () -> !tree.stallsWrites());
      controller.until(Stall.MEMTABLES, () -> flushes.queued() < maxCount - 1);
    }
    seal();
  }

  /** Seals the active memtable unless that would stall. */
  void rotateIfQuiet() {
    if (!errors.isClosing()
        && errors.isHealthy()
        && flushes.queued() < maxCount - 1
        && !tree.stallsWrites()) {
      seal();
    }
  }

  /**
   * Commits a bulk load as the next write. If that fails, a crash could still bring it back, so the
   * WAL is fenced: its sequence number is not used again until a flush has rewritten the manifest.
   */
  void commit(IngestJob load) {
    scheduler.check();
    drain(Stall.MEMTABLES);
    scheduler.awaitPass(); // The strategy must have seen the tables of the previous load.
    controller.until(Stall.COMPACTION, () -> !tree.stallsWrites());
    restoreWal();
    FlushPoint flushPoint = new FlushPoint(sequence + 1, sealed.firstSegment());
    try {
      load.commit(flushPoint, active);
      sequence++;
      sealed = flushPoint;
      active = addMemtable(flushPoint.firstSegment());
      sequencer.publish(sequence);
    } catch (RuntimeException e) {
      wal.fence();
      throw e;
    } catch (Error e) {
      errors.fatalError.set(e);
      throw e;
    }
  }

  /** Queues the active memtable for flushing, unless it and its WAL segment are empty. */
  public void seal() {
    sequencer.await(sequence);
    try {
      seal(wal.roll());
    } catch (RuntimeException | Error e) {
      // Otherwise a later flush could discard the WAL of a memtable that was never queued.
      errors.fatalError.set(e);
      throw e;
    }
  }

  private void seal(long nextSegment) {
    FlushPoint flushPoint = new FlushPoint(sequence, nextSegment);
    if (!active().isEmpty() || !flushPoint.equals(sealed)) {
      boolean keepable = keepsSegments && padding <= NEGLIGIBLE_PADDING + logged / 256;
      Runnable onFlushed = account == null ? () -> {} : account.seal();
      ImmutableMemtable full =
          new ImmutableMemtable(
              active, flushPoint, separated, keepable ? logged : 0, weight, onFlushed);
      active = addMemtable(nextSegment);
      sealed = flushPoint;
      logged = 0;
      separated = 0;
      padding = 0;
      weight = 0;
      admission.reset();
      flushes.add(full);
    }
  }

  /**
   * Applies a batch from the WAL. If that takes too many memtables, as when they have been made
   * smaller, some are flushed first. Recovery goes on if the flush fails, so that reads still work.
   */
  public void replay(long first, Batch batch, long segment, long offset) {
    if (active().isFullFor(batch) || segment != active.values().segment()) {
      seal(segment);
      if (flushes.queued() > maxCount && !errors.isReadOnly()) {
        scheduler.start();
        flushes.tryDrainTo(maxCount - 1);
      }
    }
    int threshold = isOutOfReach(batch, offset) ? Memtable.NO_THRESHOLD : blobThreshold;
    active().link(stage(batch, first, threshold), offset);
    sequence = first + batch.count() - 1;
    weight += SpaceAdmission.weight(batch);
    separated = active().separatedBytes();
    if (account != null) {
      account.charge(active().memory());
    }
    sequencer.reset(sequence);
  }
}
