package dev.tegula.internal.read;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.CompactionFilter;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the current {@link ReadState}, and decides when a memtable or file that has left it can
 * be freed. Reading freed memory would kill the JVM.
 *
 * <p>Readers take no lock. The monitor guards replacing the read state, and the collections.
 *
 * <ol>
 *   <li>A reader counts its pin and then checks that the read state is still current. So once a
 *       replaced read state is seen to have no pins, no one will read through it again.
 *   <li>A memtable or file is freed only when that holds for every read state that has it.
 * </ol>
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // See ReadState.abandonedPins.
public final class ReadStates {
  private static final ReadState CLOSED =
      new ReadState(
          Version.EMPTY.order(), MergeOperator.NONE, new EmptyRanges(), List.of(), Version.EMPTY);
  private static final Duration POLL = Duration.ofMillis(1);

  /** A memtable or file that has left the current read state. */
  private record Garbage(Predicate<ReadState> isIn, Runnable free) {}

  public final KeyOrder order;

  private volatile Supplier<IllegalStateException> refusal = ClosedErrors::store;
  private final Runnable onGarbage;
  private final Set<Memtable> unfreed = ConcurrentHashMap.newKeySet();
  private final List<ReadState> replaced = new ArrayList<>();
  private final List<Garbage> garbage = new ArrayList<>();

  /**
   * The read states that snapshots go on using, since a compaction filter or another process has
   * removed entries that they see.
   */
  private final Map<Snapshots.Hold, ReadState> retained = new HashMap<>();

  private EmptyRanges emptyRanges = new EmptyRanges();
  private volatile MergeOperator merger = MergeOperator.NONE;
  private volatile @Nullable CompactionFilter filter;
  private volatile ReadState current;

  /** The thread that is replacing several read states as one, which other readers wait for. */
  private volatile @Nullable Thread updater;

  /** Whether memtables should note the key of each write, which transactions that scan need. */
  public volatile boolean logsWrites;

  /** Whether any range has been scanned, after which new keys are sorted in the background. */
  public volatile boolean scanned;

  /**
   * {@code onGarbage} is called, with no lock held, when a reader may have left something to free.
   */
  public ReadStates(KeyOrder order, Runnable onGarbage) {
    this.order = order;

    this.current = newState(List.of(), Version.EMPTY);
    this.onGarbage = onGarbage;
  }

  private ReadState newState(List<MemtableHandle> unflushed, Version version) {
    return new ReadState(order, merger, emptyRanges, unflushed, version);
  }

  public MergeOperator merger() {
    return merger;
  }

  public @Nullable CompactionFilter filter() {
    return filter;
  }

  /** Sets the keyspace's functions. Open cursors keep the merger that they began with. */
  public synchronized void setFunctions(
      MergeOperator newMerger, @Nullable CompactionFilter newFilter) {
    merger = newMerger;
    filter = newFilter;
    if (!isShut()) {
      replace(newState(current.unflushed, current.version()));
    }
  }

  /** Pins the read state of a snapshot. */
  ReadState pin(int stripe, Snapshots.Hold snapshot) {
    ReadState latest = pin(stripe);
    boolean keepsLatest = false;
    try {
      ReadState older = snapshot.retains ? pinRetained(stripe, snapshot) : null;
      keepsLatest = older == null;
      return older == null ? latest : older;
    } finally {
      if (!keepsLatest) {
        try {
          unpin(latest, stripe);
        } catch (StackOverflowError overflow) {
          latest.abandonedPins++;
        }
      }
    }
  }

  private synchronized @Nullable ReadState pinRetained(int stripe, Snapshots.Hold snapshot) {
    ReadState state = retained.get(snapshot);
    if (state != null) {
      state.addPins(stripe, 1);
    }
    return state;
  }

  ReadState pin(int stripe) {
    Thread self = Thread.currentThread();
    while (true) {
      ReadState readState = current;
      if (readState == CLOSED) {
        throw refusal();
      }
      readState.addPins(stripe, 1);
      // No call comes between the pin and the return, so the stack cannot overflow there.
      Thread updating = updater;
      if ((updating == null || updating == self) && readState == current) {
        return readState;
      }
      try {
        unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
      while (isUpdatedByAnother()) {
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    }
  }

  private boolean isUpdatedByAnother() {
    Thread thread = updater;
    return thread != null && thread != Thread.currentThread();
  }

  /**
   * In a follower, holds new reads back until {@link #endUpdate}. The open snapshots keep the
   * present read state, since the writer does not know of them and has not kept what they see. No
   * snapshot may be taken meanwhile.
   */
  public synchronized void beginUpdate(List<Snapshots.Hold> open) {
    updater = Thread.currentThread();
    retainFor(open, current);
  }

  /**
   * Like {@link #beginUpdate}, for a keyspace that a follower has just opened. The open snapshots
   * keep an empty read state. Their sequence numbers alone would not hide its writes, since the
   * writer reuses the numbers of failed writes.
   */
  public synchronized void beginFirstUpdate(List<Snapshots.Hold> open) {
    updater = Thread.currentThread();
    retainFor(open, newState(List.of(), Version.EMPTY));
  }

  public void endUpdate() {
    updater = null;
  }

  private void retainFor(List<Snapshots.Hold> open, ReadState state) {
    emptyRanges =
        new EmptyRanges(); // Readers of older states must not learn what is empty in the next.
    for (Snapshots.Hold snapshot : open) {
      if (retained.putIfAbsent(snapshot, state) == null) {
        snapshot.retain(onGarbage);
      }
    }
  }

  /**
   * Drops a pin. If this overflows the stack, the pin is still held: see {@link
   * ReadState#abandonedPins}.
   */
  void unpin(ReadState readState, int stripe) {
    readState.addPins(stripe, -1);
    try {
      noteIfUnused(readState);
    } catch (StackOverflowError e) {
      // The next flush or compaction frees the garbage.
    }
  }

  private void noteIfUnused(ReadState readState) {
    if (readState != current && !readState.isPinned()) {
      onGarbage.run();
    }
  }

  /** A read state that stays pinned until this is closed. */
  public record Pin(ReadState state, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  public Pin pin() {
    int stripe = ReadState.stripe();
    ReadState state = pin(stripe);
    return new Pin(state, () -> unpin(state, stripe));
  }

  /** Returns the error for a read after {@link #shut}. */
  IllegalStateException refusal() {
    return refusal.get();
  }

  /** Returns the outcome of work that needs the current read state pinned. */
  public <T> T pinning(Function<ReadState, T> work) {
    int stripe = ReadState.stripe();
    ReadState readState = pin(stripe);
    try {
      return work.apply(readState);
    } finally {
      try {
        unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
    }
  }

  /** Brings what a write to a key will touch into this core's cache. It never waits or fails. */
  public void prefetchForWrite(byte[] key) {
    int stripe = ReadState.stripe();
    ReadState state = current;
    state.addPins(stripe, 1);
    try {
      if (state == current) {
        state.prefetchForWrite(key);
      }
    } finally {
      try {
        unpin(state, stripe);
      } catch (StackOverflowError overflow) {
        state.abandonedPins++;
      }
    }
  }

  public void whilePinned(Consumer<ReadState> work) {
    pinning(
        state -> {
          work.accept(state);
          return state;
        });
  }

  /** Takes ownership of a memtable, and puts it before the others. */
  public synchronized void add(MemtableHandle fresh) {
    List<MemtableHandle> unflushed = new ArrayList<>(current.unflushed);
    unflushed.add(0, fresh);
    unfreed.add(fresh.memtable());
    replace(newState(unflushed, current.version()));
  }

  /** Shows readers a new version, in place of a memtable if one has been flushed. */
  public synchronized void install(
      Version version, @Nullable MemtableHandle flushed, List<TreeVersions.ObsoleteFile> obsolete) {
    List<MemtableHandle> unflushed = new ArrayList<>(current.unflushed);
    unflushed.remove(flushed);
    // This comes first, since garbage must never be in the current read state.
    replace(newState(unflushed, version));
    if (flushed != null) {
      retire(flushed);
    }
    retire(obsolete);
  }

  /**
   * Installs a version that lacks entries which were live. The open snapshots keep the one before.
   */
  public synchronized void installFiltered(
      Version version, List<TreeVersions.ObsoleteFile> obsolete, Snapshots snapshots) {
    snapshots.whileNoneIsTaken(
        open -> {
          retainFor(open, current);
          install(version, null, obsolete);
        });
  }

  private void retire(List<TreeVersions.ObsoleteFile> obsolete) {
    obsolete.forEach(
        file ->
            garbage.add(
                new Garbage(state -> file.isUsedBy().test(state.version()), file.delete())));
  }

  private void retire(MemtableHandle gone) {
    Runnable free =
        () -> {
          unfreed.remove(gone.memtable());
          gone.close();
        };
    garbage.add(new Garbage(readState -> readState.unflushed.contains(gone), free));
  }

  private void replace(ReadState next) {
    replaced.add(current);
    current = next;
  }

  /**
   * Like {@link #takeGarbage()}, but returns nothing while {@code inUse} says that jobs may be
   * reading the files. The monitor keeps {@link #drop} from running between the test and the
   * removal.
   */
  public synchronized List<Runnable> takeGarbage(BooleanSupplier inUse) {
    return inUse.getAsBoolean() ? List.of() : takeGarbage();
  }

  /** Returns the actions that free what no reader has any longer, for the caller to run. */
  public synchronized List<Runnable> takeGarbage() {
    retained.keySet().removeIf(snapshot -> snapshot.released);
    replaced.removeIf(readState -> !readState.isPinned() && !retained.containsValue(readState));
    List<Runnable> due = new ArrayList<>();
    garbage.removeIf(each -> replaced.stream().noneMatch(each.isIn) && due.add(each.free));
    return due;
  }

  public synchronized boolean hasGarbage() {
    return !garbage.isEmpty();
  }

  /**
   * Returns an upper bound on the sequence numbers of this keyspace's writes, which rises with each
   * write.
   */
  public long lastWrite() {
    ReadState state = current;
    return state.unflushed.stream()
        .mapToLong(each -> each.memtable().lastSequence())
        .reduce(state.version().flushed(), Math::max);
  }

  /**
   * Returns the number of keys in the memtables, minus two for each tombstone: itself and the key
   * that it deletes.
   */
  public long memtableKeys() {
    return current.unflushed.stream()
        .mapToLong(each -> each.memtable().keys() - 2 * each.memtable().tombstones())
        .sum();
  }

  /**
   * Returns false if no entry has an expiry. Threads other than the writer may get a stale answer.
   */
  public boolean mayExpire() {
    return current.mayExpire();
  }

  /** Returns whether any merge operand is left. Only the writer may call this. */
  public boolean hasOperands() {
    ReadState state = current;
    return state.version().state().hasOperands()
        || state.memtables().stream().anyMatch(memtable -> memtable.operands() > 0);
  }

  public int memtables() {
    return (int) current.unflushed.stream().filter(each -> !each.memtable().isEmpty()).count();
  }

  public long memtableBytes() {
    return unfreed.stream().mapToLong(Memtable::memory).sum();
  }

  boolean isCurrent(ReadState state) {
    return state == current;
  }

  boolean isShut() {
    return current == CLOSED;
  }

  /** Refuses new pins. Nothing may be added or installed afterwards. */
  public synchronized void shut() {
    List<MemtableHandle> last = current.unflushed;
    retained.clear();
    replace(CLOSED);
    last.forEach(this::retire);
  }

  /** Refuses new pins with the given error, and gives up the current files too. */
  public synchronized void drop(
      List<TreeVersions.ObsoleteFile> obsolete, Supplier<IllegalStateException> error) {
    refusal = error;
    shut();
    retire(obsolete);
  }

  /** After {@link #shut}, waits for the last readers and frees all but the current files. */
  public void drain() {
    while (isAnyPinned()) {
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    Cleanup.runAll(takeGarbage());
  }

  private synchronized boolean isAnyPinned() {
    replaced.removeIf(readState -> !readState.isPinned());
    return !replaced.isEmpty();
  }
}
