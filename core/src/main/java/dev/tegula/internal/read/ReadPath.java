package dev.tegula.internal.read;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.ObjectPool;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gets and scans. Thread-safe, and takes no lock.
 *
 * <p>A read pins a read state before it takes its sequence number and time. In the other order, a
 * compaction in between could drop the version that the read needs.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // See ReadState.abandonedPins.
public final class ReadPath {

  /** A value, or null if the key has none, and when it expires. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  public record ExpiringValue(byte @Nullable [] value, long expiry) {}

  private final TombstoneScanTracker tombstoneScans;
  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final Counters counters;
  private final PrefetchBudget prefetch;
  private volatile @Nullable ReadSampler sampler;

  /** Whether the last get of many keys waited for the disk. */
  private volatile boolean wasCold;

  private final AtomicLong scanIds = new AtomicLong();

  /** Keyed by number, not identity, so that closing the store closes them in a repeatable order. */
  private final Map<Long, ScanCursor> scans = new ConcurrentHashMap<>();

  private final ObjectPool<GetContext> lookups = new ObjectPool<>(GetContext::new);

  public ReadPath(
      ReadStates readStates,
      Snapshots snapshots,
      PrefetchBudget prefetch,
      TombstoneScanTracker tombstoneScans,
      Counters counters) {
    this.tombstoneScans = tombstoneScans;
    this.prefetch = prefetch;

    this.readStates = readStates;
    this.snapshots = snapshots;
    this.counters = counters;
  }

  /** Sets where gets and scans report the tables that they search, if anywhere. */
  public void sampleWith(@Nullable ReadSampler next) {
    sampler = next;
  }

  /** Estimates the live keys from {@code from} to before {@code to}, null being the end. */
  public RangeEstimator.Size estimate(byte[] from, byte @Nullable [] to) {
    return readStates.pinning(
        state ->
            new RangeEstimator(state, from, to, snapshots.visible(), snapshots.clock.millis())
                .estimate());
  }

  /** Returns the value of a key in a view, or else now. */
  public byte @Nullable [] get(byte[] key, @Nullable ReadView view) {
    int stripe = ReadState.stripe();
    ReadState readState = pin(stripe, view);
    try {
      GetContext lookup = find(readState, key, view);
      byte[] value = readState.valueOf(lookup);
      recycle(lookup);
      return value;
    } finally {
      try {
        readStates.unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
    }
  }

  /** Copies the value to a buffer if it fits, and returns its size, or -1 if there is none. */
  public int get(byte[] key, ByteBuffer into, @Nullable ReadView view) {
    int stripe = ReadState.stripe();
    ReadState readState = pin(stripe, view);
    try {
      GetContext lookup = find(readState, key, view);
      Entry found = lookup.found;
      int inline = found.kind.isInline() ? found.valueSize() : -1;
      int size = found.kind.isBlob() ? found.handle().length() : inline;
      if (size <= into.remaining() && found.kind.isBlob()) {
        into.put(readState.read(key, found.handle()));
      } else if (size <= into.remaining() && size >= 0) {
        found.copyValue(into);
      }
      recycle(lookup);
      return size;
    } finally {
      try {
        readStates.unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
    }
  }

  /** Returns the values of some keys as of one moment. */
  public List<byte @Nullable []> getAll(List<byte[]> keys, @Nullable ReadView view) {
    return pinning(
        view,
        readState -> {
          try (MultiGet gets = new MultiGet(readerOf(readState, view), keys, prefetch, wasCold)) {
            List<byte @Nullable []> values = gets.run(this::count);
            if (wasCold != gets.isCold()) {
              wasCold = gets.isCold();
            }
            return values;
          }
        });
  }

  public ExpiringValue getWithExpiry(byte[] key, @Nullable ReadView view) {
    return pinning(
        view,
        readState -> {
          GetContext lookup = find(readState, key, view);
          ExpiringValue value = new ExpiringValue(readState.valueOf(lookup), lookup.found.expiry());
          recycle(lookup);
          return value;
        });
  }

  /**
   * Returns the value that a key had at a sequence number, even if that has expired. Only the
   * writer may call this.
   */
  public ExpiringValue valueAt(byte[] key, long sequence) {
    return readStates.pinning(
        readState -> {
          GetContext lookup = readStates.order.lookup(key, sequence);
          long expiry =
              Reader.of(readState, sequence, Long.MIN_VALUE, null).resolve(lookup).expiry();
          return new ExpiringValue(readState.valueOf(lookup), expiry);
        });
  }

  /**
   * Returns the expiry of a key's latest value, counting every write so far and the pending ones.
   * It is empty if the key has no value at {@code time}.
   */
  public OptionalLong latestExpiry(byte[] key, @Nullable PendingWrites pending, long time) {
    return readStates.pinning(
        readState -> {
          GetContext lookup = lookups.take().start(readStates.order, key, PendingWrites.FIRST);
          lookup.newestOnly = true;
          Entry found =
              new Reader(readState, PendingWrites.FIRST, time, pending, Long.MAX_VALUE, null)
                  .resolve(lookup);
          OptionalLong expiry =
              found.kind == EntryKind.DELETE
                  ? OptionalLong.empty()
                  : OptionalLong.of(found.expiry());
          recycle(lookup);
          return expiry;
        });
  }

  /** Returns true only if a key has not been written after a sequence number. It reads no table. */
  public boolean isUnchangedSince(long sequence, byte[] key) {
    return readStates.pinning(
        readState -> {
          GetContext lookup = lookups.take();
          boolean unchanged =
              readState.version().flushed() <= sequence
                  && !readState.isWrittenAfter(sequence, key, lookup);
          recycle(lookup);
          return unchanged;
        });
  }

  private ReadState pin(int stripe, @Nullable ReadView view) {
    return view == null ? readStates.pin(stripe) : readStates.pin(stripe, view.snapshot());
  }

  private <T> T pinning(@Nullable ReadView view, Function<ReadState, T> work) {
    int stripe = ReadState.stripe();
    ReadState readState = pin(stripe, view);
    try {
      return work.apply(readState);
    } finally {
      try {
        readStates.unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
    }
  }

  private GetContext find(ReadState readState, byte[] key, @Nullable ReadView view) {
    GetContext lookup = lookups.take();
    if (view != null) {
      Reader reader = readerOf(readState, view);
      reader.resolve(lookup.start(readStates.order, key, reader.visible()));
    } else {
      readState.find(lookup.start(readStates.order, key, snapshots.visible()));
      // Most gets end here, and need neither the clock nor a reader.
      if (lookup.found.kind.suffix() > 0 || !lookup.operands.isEmpty()) {
        Reader.finish(readState, lookup, snapshots.clock.millis());
      }
    }
    count(lookup);
    return lookup;
  }

  private void count(GetContext lookup) {
    counters.addFilterResults(lookup);
    ReadSampler samples = lookup.searched > 1 ? sampler : null;
    if (samples != null) {
      samples.addGet(lookup);
    }
  }

  private void recycle(GetContext lookup) {
    if (!lookup.bulky) {
      lookups.giveBack(lookup);
    }
  }

  /** Opens a scan of the keys from {@code from} to before {@code to}, null being the end. */
  public ScanCursor scan(
      byte[] from, byte @Nullable [] to, Direction direction, @Nullable ReadView view) {
    if (readStates.order.isHashed()) {
      throw new UnsupportedOperationException(
          "The strategy hashes its keys, so it has no key order to scan in. Use scanUnordered, or convert the store to any other strategy, such as leveled.");
    }
    if (!readStates.scanned) {
      readStates.scanned = true;
    }
    return open(new UserIterator.Bounds(from, to, direction), tombstoneScans, view);
  }

  /** Opens a scan of every key, in the store's own order. */
  public ScanCursor scanUnordered(@Nullable ReadView view) {
    return open(
        new UserIterator.Bounds(new byte[0], null, Direction.FORWARD),
        readStates.order.isHashed() ? null : tombstoneScans,
        view);
  }

  private ScanCursor open(
      UserIterator.Bounds bounds,
      @Nullable TombstoneScanTracker reported,
      @Nullable ReadView view) {
    long id = scanIds.incrementAndGet();
    int stripe = ReadState.stripe();
    ReadState readState = pin(stripe, view);
    ScanCursor scan;
    try {
      Reader reader = readerOf(readState, view);
      if (reader.reads() != null && !readStates.logsWrites) {
        readStates.logsWrites = true;
      }
      // Scans share the empty ranges that they find, as of a sequence number. This scan must not if
      // its read state is stale, and so may lack some writes up to that number, or if it sees
      // pending writes, which may never be committed.
      boolean shares =
          reader.pending() == null && (view != null || readStates.isCurrent(readState));
      scan =
          new ScanCursor(
              new UserIterator(reader, bounds, shares ? reported : null),
              prefetch,
              sampler,
              new ScanPin(id, readState, stripe));
      scans.put(id, scan);
    } catch (RuntimeException | Error e) {
      try {
        readStates.unpin(readState, stripe);
      } catch (StackOverflowError overflow) {
        readState.abandonedPins++;
      }
      throw e;
    }
    if (readStates.isShut()) { // Then closeScans may have missed it.
      scan.close();
      throw readStates.refusal();
    }
    return scan;
  }

  /** Drops a scan's pin, once however often it is run, and forgets the scan. */
  private final class ScanPin implements Runnable {
    private final long id;
    private final ReadState readState;
    private final int stripe;
    private boolean held = true;

    ScanPin(long id, ReadState readState, int stripe) {
      this.id = id;
      this.readState = readState;
      this.stripe = stripe;
    }

    @Override
    public synchronized void run() {
      if (held) {
        readStates.unpin(readState, stripe);
        held = false;
      }
      scans.remove(id);
    }
  }

  private Reader readerOf(ReadState pinned, @Nullable ReadView view) {
    if (view == null) {
      return Reader.of(pinned, snapshots.visible(), snapshots.clock.millis(), null);
    }
    if (view.snapshot().released) {
      throw view.reads() == null ? ClosedErrors.snapshot() : ClosedErrors.transaction();
    }
    return Reader.of(pinned, view.snapshot().sequence, view.snapshot().time, view);
  }

  public int openScans() {
    return scans.size();
  }

  /** Closes the scans that their users have left open, once the read states are shut. */
  public void closeScans() {
    scans.values().forEach(ScanCursor::close);
  }
}
