package dev.tegula.internal.read;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobSource;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a read needs: the memtables, newest first, and a version.
 *
 * <p>Its memory may be touched only between {@link ReadStates#pin} and {@link ReadStates#unpin}.
 * Pins are counted in stripes a cache line apart, so readers on different cores do not write the
 * same line.
 */
public final class ReadState {
  private static final int STRIPES =
      Integer.highestOneBit(Math.min(64, 4 * Runtime.getRuntime().availableProcessors()));
  private static final int STRIDE = 32;

  public final KeyOrder order;
  public final MergeOperator merger;
  final EmptyRanges emptyRanges;
  final List<MemtableHandle> unflushed;

  private final Memtable[] memtables;
  private final Version version;
  private final AtomicIntegerArray pins = new AtomicIntegerArray((STRIPES + 1) * STRIDE);

  /**
   * The pins that were not dropped because the stack overflowed, and that closing must not wait
   * for. Whoever catches that overflow adds one in place, since a call or even a monitor could
   * overflow again. If two threads do that at the same instant the count may be too low, which
   * keeps memory and never frees it early.
   */
  volatile int abandonedPins;

  /** Whether any table has an entry that expires. Any thread may work it out. */
  private @Nullable Boolean tablesExpire;

  ReadState(
      KeyOrder order,
      MergeOperator merger,
      EmptyRanges emptyRanges,
      List<MemtableHandle> unflushed,
      Version version) {
    this.merger = merger;
    this.emptyRanges = emptyRanges;
    this.order = order;
    this.unflushed = List.copyOf(unflushed);
    this.memtables = unflushed.stream().map(MemtableHandle::memtable).toArray(Memtable[]::new);
    this.version = version;
  }

  /** Returns the calling thread's stripe. A pin must be dropped in the stripe that took it. */
  static int stripe() {
    return (1 + (int) (Thread.currentThread().getId() & (STRIPES - 1))) * STRIDE;
  }

  void addPins(int stripe, int count) {
    pins.getAndAdd(stripe, count);
  }

  boolean isPinned() {
    int held = -abandonedPins;
    for (int stripe = STRIDE; stripe < pins.length(); stripe += STRIDE) {
      held += pins.get(stripe);
    }
    return held > 0;
  }

  public Version version() {
    return version;
  }

  void prefetchForWrite(byte[] key) {
    if (memtables.length > 0) {
      memtables[0].prefetch(key);
    }
  }

  /**
   * Finds the newest version that a lookup may see, which may have expired, and any operands on it.
   */
  public void find(GetContext lookup) {
    for (int i = 0; i < memtables.length && !lookup.isFound(); i++) {
      memtables[i].get(lookup);
    }
    if (!lookup.isFound()) {
      try {
        version.get(lookup);
      } catch (CorruptionException e) {
        findAboveRangeTombstone(lookup, e);
      }
    }
    for (Memtable memtable : memtables) {
      lookup.apply(memtable.ranges());
    }
    lookup.apply(version.ranges());
  }

  /**
   * Retries a lookup that hit damage. It searches only what is newer than the key's last range
   * tombstone, and so may avoid the damaged table.
   */
  private void findAboveRangeTombstone(GetContext lookup, CorruptionException damage) {
    lookup.assumeDeletedAt(0);
    for (RangeTombstone range = hiding(lookup.key, lookup.key.length, 0, lookup.visible);
        range != null;
        range = hiding(lookup.key, lookup.key.length, range.sequence, lookup.visible)) {
      lookup.assumeDeletedAt(range.sequence);
    }
    if (!lookup.isFound()) {
      throw damage;
    }
    version.get(lookup);
  }

  /**
   * Returns whether a key has been written after a sequence number. It reads only tables that are
   * newer.
   */
  boolean isWrittenAfter(long sequence, byte[] key, GetContext lookup) {
    lookup.start(order, key, Long.MAX_VALUE).assumeDeletedAt(sequence);
    lookup.newestOnly = true;
    for (Memtable memtable : memtables) {
      if (memtable.lastSequence() > sequence) {
        memtable.get(lookup);
      }
    }
    if (version.flushed() > sequence) {
      version.get(lookup);
    }
    return lookup.found.sequence > sequence
        || hiding(lookup.key, lookup.key.length, sequence, Long.MAX_VALUE) != null;
  }

  /**
   * Returns false if no entry has an expiry. Threads other than the writer may get a stale answer.
   */
  boolean mayExpire() {
    Boolean inTables = tablesExpire;
    if (inTables == null) {
      inTables =
          version.state().keptRuns().stream()
              .anyMatch(placed -> RunNotes.of(placed.run()).firstExpiry() != EntryKind.NEVER);
      tablesExpire = inTables;
    }
    boolean any = inTables;
    for (Memtable memtable : memtables) {
      any |= memtable.firstExpiry() != EntryKind.NEVER;
    }
    return any;
  }

  byte @Nullable [] valueOf(GetContext lookup) {
    Entry found = lookup.found;
    return found.kind.isInline()
        ? found.copyValue()
        : found.kind.isBlob() ? read(lookup.userKey, found.handle()) : null;
  }

  /** Returns the value that a key had at a sequence number, even if that has expired. */
  public byte @Nullable [] valueAt(byte[] key, long sequence) {
    GetContext lookup = order.lookup(key, sequence);
    Reader.of(this, sequence, Long.MIN_VALUE, null).resolve(lookup);
    return valueOf(lookup);
  }

  /** Reads a blob. */
  public byte[] read(byte[] key, BlobHandle handle) {
    return sourceOf(handle).read(key, handle);
  }

  public List<Memtable> memtables() {
    return List.of(memtables);
  }

  boolean hasRanges() {
    for (Memtable memtable : memtables) {
      if (!memtable.ranges().isEmpty()) {
        return true;
      }
    }
    return !version.ranges().isEmpty();
  }

  /** Returns a range tombstone that hides a version of a tree key from a reader. */
  @Nullable RangeTombstone hiding(byte[] key, int length, long sequence, long visible) {
    for (Memtable memtable : memtables) {
      RangeTombstone range =
          memtable.ranges().hiding(key, order.prefix(), length, sequence, visible);
      if (range != null) {
        return range;
      }
    }
    return version.ranges().hiding(key, order.prefix(), length, sequence, visible);
  }

  /** Returns the range tombstones of the memtables and the manifest together. */
  public RangeTombstones allRanges() {
    List<RangeTombstone> all = new ArrayList<>();
    memtables().forEach(memtable -> all.addAll(memtable.ranges().list()));
    return version.ranges().with(all);
  }

  BlobSource sourceOf(BlobHandle handle) {
    long sequence = handle.number();
    if (sequence > version.flushed() && sequence < BlobHandle.FIRST_SYNTHETIC) {
      for (MemtableHandle each : unflushed) {
        if (each.firstSequence() <= sequence) {
          return each.values();
        }
      }
    }
    return version.blobs().fileOf(sequence);
  }

  /** Returns a cursor over all tables, and over the memtables as of a sequence number. */
  public EntryCursor cursor(long sequence, Direction direction) {
    List<EntryCursor> sources = new ArrayList<>();
    for (Memtable memtable : memtables) {
      if (!memtable.isEmpty()) {
        sources.add(memtable.versionsAt(sequence, direction));
      }
    }
    version.tables().addScans(direction, sources);
    return MergingCursor.of(sources, direction);
  }
}
