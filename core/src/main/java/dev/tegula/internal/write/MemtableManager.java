package dev.tegula.internal.write;

import dev.tegula.Durability;
import dev.tegula.Stats.Stall;
import dev.tegula.StoreException;
import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.directory.ScratchMemory;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.keyspace.FlushScheduler;
import dev.tegula.internal.keyspace.IngestJob;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.keyspace.SealedGeneration;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.memtable.WriteBufferManager;
import dev.tegula.internal.schedule.ErrorHandler;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.util.DirectMemory;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.internal.wal.Wal;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Owns the active {@link Generation}, and decides when to seal it and when writers must stall.
 *
 * <p>It belongs to recovery at first, and then to the holder of the commit lock. All the writes of
 * a generation are in one WAL segment, and it is sealed only once they are all visible.
 */
public final class MemtableManager {
  /** A generation is full once the padding in its WAL segment is this many times its size. */
  private static final int PADDING_FACTOR = 4;

  /** A segment with much more padding than this is too fragmented to keep as a blob file. */
  private static final int NEGLIGIBLE_PADDING = 4 << 10;

  /**
   * The smallest expected size of a keyspace's memtable. It is otherwise twice that of the
   * keyspace's previous one.
   */
  static final int LEAST_EXPECTED = 8 << 10;

  /**
   * The most that a table takes apart from its entries. It is counted for each keyspace after the
   * first.
   */
  private static final int TABLE_OVERHEAD = 16 << 10;

  /** Writers are paced this many times for each memtable, and at most once in so many bytes. */
  private static final int PACES = 256;

  private static final int MIN_PACE_BYTES = 16 << 10;

  private final Keyspaces keyspaces;
  private final FlushScheduler flushes;
  private final Wal wal;
  private final Sequencer sequencer;
  private final JobScheduler scheduler;
  private final ErrorHandler errors;
  private final ObsoleteFileDeleter deleter;
  private final WriteController controller;
  private final SpaceAdmission admission;
  private final WriteBufferManager.@Nullable Account account;
  private final long maxSize;
  private final long capacity;
  private final int maxCount;

  /** Whether the WAL is on the same storage as the blob files, so that a segment can become one. */
  private final boolean keepsSegments;

  private Generation active;

  /** A generation with blobs is also full when its WAL segment has this size. */
  private long maxSegmentSize;

  /** The sizes that the memtables of the previous generation reached, by keyspace id. */
  private Map<Integer, Long> lastSizes = Map.of();

  /** The number of the last write. */
  private long sequence;

  /** Where the active generation's last batch ends in its segment. */
  private long logged;

  /** The padding that storage has added to its segment. */
  private long padding;

  /** The most that flushing its entries will write. */
  private long weight;

  /** The weight of the batches since writers were last paced. */
  private long unpaced;

  /**
   * Whether a write or a manifest edit has failed since the last seal. It may have reached storage
   * all the same.
   */
  private boolean inDoubt;

  private boolean recovered;
  private boolean hasWritten;

  /** The flush point of the newest sealed generation. */
  private FlushPoint sealed;

  public MemtableManager(
      Keyspaces keyspaces,
      FlushScheduler flushes,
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
    this.keyspaces = keyspaces;
    this.flushes = flushes;
    this.wal = wal;
    this.sequencer = sequencer;
    this.scheduler = scheduler;
    this.errors = errors;
    this.deleter = deleter;
    this.controller = controller;
    this.admission = admission;
    this.maxSize = config.get(OptionKeys.MEMTABLE_SIZE);
    this.capacity = account == null ? maxSize : Math.min(maxSize, account.largestMemtable());
    this.maxCount = config.get(OptionKeys.MEMTABLE_COUNT);
    this.maxSegmentSize = config.get(OptionKeys.VALUES_SEGMENT);
    this.keepsSegments = keepsSegments;
    this.account = account;
    this.sequence = flushed.sequence();
    this.sealed = flushed;
    this.active = newGeneration(flushed.firstSegment());
    sequencer.reset(sequence);
  }

  private Generation newGeneration(long segment) {
    return new Generation(
        new WalBlobs(wal.files(), segment), sequence + 1, keyspaces, this::newMemtable);
  }

  private MemtableHandle newMemtable(LsmTree tree) {
    Memtable memtable = new Memtable(capacity, tree.order(), this::allocate);
    if (keyspaces.hasNamed()) {
      memtable.expect(Math.max(LEAST_EXPECTED, 2 * lastSizes.getOrDefault(tree.id, 0L)));
    } else if (account != null) {
      memtable.expect(account.likelyMemtable());
    }
    return new MemtableHandle(memtable, active.blobs.retain(), active.firstSequence);
  }

  /** A writer can flush and try again. Recovery may be unable to, so it never runs out. */
  private DirectMemory allocate(int size) {
    return recovered ? new DirectMemory(size) : ScratchMemory.orDirect(size);
  }

  /** Returns the last write that was replayed. */
  public long endRecovery() {
    recovered = true;
    return sequence;
  }

  /**
   * Returns whether every write that a follower may have seen has been flushed. No writer may be
   * running.
   */
  public boolean isFlushed() {
    return active.isEmpty() && sequence == sealed.sequence() && flushes.queued() == 0 && !inDoubt;
  }

  long sequence() {
    return sequence;
  }

  private long weight() {
    return weight + (long) TABLE_OVERHEAD * Math.max(0, active.memtables() - 1);
  }

  /** Waits for the memory, space and usable WAL that the next batch needs. */
  void makeRoom(Batch batch) {
    if (errors.hasFailure()) {
      batch.keyspaces(kind -> true).stream()
          .map(keyspaces::withId)
          .filter(Objects::nonNull)
          .forEach(LsmTree::check);
    }
    scheduler.check();
    if (!hasWritten) {
      awaitFirstPass();
    }
    restoreWal();
    if (active.isFull(capacity)
        || (logged >= maxSegmentSize && active.separatedBytes() > 0)
        || padding > PADDING_FACTOR * maxSize
        || logged > BlobHandle.MAX_BATCH_OFFSET
        || (account != null && account.isAsked())) {
      rotate();
    }
    if (unpaced >= Math.max(capacity / PACES, MIN_PACE_BYTES)) {
      pace();
    }
    if (account != null && account.isSpent()) {
      awaitMemory(account);
    }
    if (!admission.tryAdmit(batch, weight())) {
      drain(Stall.SPACE);
      controller.during(Stall.SPACE, () -> admission.admit(batch, sequence));
    }
  }

  /** Slows writers as compaction or flushing falls behind, so that they seldom have to stop. */
  private void pace() {
    unpaced = 0;
    maxSegmentSize = active.segmentBytes().orElse(maxSegmentSize);
    double ofCompaction = active.debt();
    // One flush may run while the next memtable fills. Writers stop when there is no memtable left.
    double filled =
        Math.max(
            (double) active.size() / capacity,
            active.separatedBytes() > 0 ? (double) logged / maxSegmentSize : 0);
    double ofFlushes = maxCount == 2 ? 0 : (flushes.queued() + filled - 2) / (maxCount - 2);
    controller.pace(
        ofCompaction > ofFlushes ? Stall.COMPACTION : Stall.MEMTABLES,
        Math.max(ofCompaction, ofFlushes));
  }

  /** Stages the next batch in the active generation. */
  void stage(Batch batch) {
    try {
      copyIn(batch);
    } catch (StoreException outOfMemory) {
      drain(Stall.MEMTABLES);
      if (account != null) {
        account.relieveAll();
        account.whileWaiting(() -> controller.until(Stall.MEMTABLES, () -> !account.isDraining()));
      }
      deleter.await();
      copyIn(batch);
    }
  }

  /**
   * The first pass works out how much space to keep from writers, and whether they should wait. A
   * program that never fills a memtable would otherwise add to level 0 at every close, without
   * limit.
   */
  private void awaitFirstPass() {
    scheduler.awaitPass();
    controller.until(
        Stall.COMPACTION, () -> keyspaces.all().stream().noneMatch(LsmTree::stallsWrites));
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
    if (budget.isSpent() && !active.isEmpty()) {
      drain(Stall.BUDGET);
    }
  }

  private void copyIn(Batch batch) {
    active.stage(batch, sequence + 1, /* maySeparate= */ true, /* recovered= */ false);
    if (account != null && account.charge(active.memory())) {
      account.relieve();
    }
  }

  /** Logs and links the batch that was staged last. */
  void commit(Batch batch, Durability durability) {
    long offset;
    try {
      offset = wal.append(sequence + 1, batch, durability != Durability.BUFFERED);
    } catch (RuntimeException e) {
      fence();
      throw e;
    }
    padding = wal.padding();
    weight += SpaceAdmission.weight(batch);
    unpaced += SpaceAdmission.weight(batch);
    sequence += batch.count();
    logged = offset + batch.encoded().size();
    active.link(offset);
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

  /** Seals the active generation, once there is room for it. */
  void rotate() {
    scheduler.check();
    restoreWal();
    if (!active.isEmpty()) {
      controller.until(Stall.COMPACTION, () -> !active.stallsWrites());
      controller.until(Stall.MEMTABLES, () -> flushes.queued() < maxCount - 1);
    }
    seal();
  }

  /** Seals the active generation unless that would stall. */
  void rotateIfQuiet() {
    if (!errors.isClosing()
        && errors.isHealthy()
        && flushes.queued() < maxCount - 1
        && !active.stallsWrites()) {
      seal();
    }
  }

  /** Commits a bulk load as the next write. */
  void commit(IngestJob load) {
    LsmTree tree = load.tree();
    tree.requirePresent();
    tree.check();
    drain(Stall.MEMTABLES);
    scheduler.awaitPass(); // The strategy must have seen the tables of the previous load.
    controller.until(Stall.COMPACTION, () -> !tree.stallsWrites());
    restoreWal();

    FlushPoint flushPoint = new FlushPoint(sequence + 1, sealed.firstSegment());
    changeManifest(
        () -> {
          load.commit(flushPoint);
          sequence++;
          sealed = flushPoint;
          active = newGeneration(flushPoint.firstSegment());
          sequencer.publish(sequence);
        });
  }

  /**
   * Runs the step that drops a keyspace, and gives it the last write. Earlier writes are synced
   * first, since they may be what took the keyspace's data elsewhere.
   */
  void drop(LsmTree tree, LongConsumer step) {
    restoreWal();
    if (active.has(tree)) {
      // The flush queue may exceed its usual length by one, since the flushes may be waiting for
      // the space that this drop frees.
      controller.until(Stall.MEMTABLES, () -> flushes.queued() < maxCount);
      seal();
    }
    wal.sync(sequence);
    sequencer.await(sequence);
    tree.beforeDrop(() -> flushes.isFlushing(tree));
    changeManifest(() -> step.accept(sequence));
  }

  /**
   * Checks and commits a change of merger. A failed commit fences the WAL, since a crash could
   * bring the change back and give later operands another meaning.
   */
  void changeMerger(Runnable check, Runnable commit) {
    restoreWal();
    check.run();
    changeManifest(commit);
  }

  /**
   * Runs a commit that is ordered among the writes. If it fails, a crash could still bring it back,
   * so the WAL is fenced: nothing more is written until a flush has rewritten the manifest.
   */
  private void changeManifest(Runnable commit) {
    try {
      commit.run();
    } catch (RuntimeException e) {
      fence();
      throw e;
    } catch (Error e) {
      inDoubt = true;
      errors.fatalError.set(e);
      throw e;
    }
  }

  /**
   * Fences the WAL after a failed write. A follower may have seen that write, so the next one must
   * not reuse its position, and waits until a flush has recorded a skip in the manifest.
   */
  private void fence() {
    inDoubt = true;
    wal.fence();
  }

  /** Queues the active generation for flushing, unless it and its WAL segment are empty. */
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
    if (!active.isEmpty() || !flushPoint.equals(sealed)) {
      boolean keepable =
          keepsSegments && hasWritten && padding <= NEGLIGIBLE_PADDING + logged / 256;
      Runnable onFlushed = account == null ? () -> {} : account.seal();
      SealedGeneration full =
          new SealedGeneration(
              active.seal(),
              flushPoint,
              sequence == sealed.sequence()
                  ? null
                  : new LogHistory.Segment(active.blobs.segment(), sequence, logged, padding),
              inDoubt,
              keepable ? logged : 0,
              weight(),
              onFlushed);
      lastSizes = active.sizes();
      active = newGeneration(nextSegment);
      sealed = flushPoint;
      inDoubt = false;
      logged = 0;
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
    if (active.isFull(capacity) || segment != active.blobs.segment()) {
      seal(segment);
      if (flushes.queued() > maxCount && !errors.isReadOnly()) {
        scheduler.start();
        flushes.tryDrainTo(maxCount - 1);
      }
    }
    active.stage(batch, first, offset <= BlobHandle.MAX_BATCH_OFFSET, /* recovered= */ true);
    active.link(offset);
    sequence = first + batch.count() - 1;
    logged = offset + batch.encoded().size();
    weight += SpaceAdmission.weight(batch);
    if (account != null) {
      account.charge(active.memory());
    }
    sequencer.reset(sequence);
  }
}
