package dev.tegula.internal.read;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.ObjectPool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gets and scans. Thread-safe, and takes no lock.
 *
 * <p>A read pins a read state before it takes its sequence number and time. In the other order, a
 * compaction in between could drop the version that the read needs.
 */
public final class ReadPath {
  /** Means the present. The clock is read only if the entry that is found has an expiry. */
  private static final long NOW = Long.MIN_VALUE;

  /** What an update reads: a value, and the sequence number of the key's last write or zero. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  public record VersionedValue(long sequence, byte @Nullable [] value, long expiry) {}

  private final TombstoneScanTracker tombstoneScans;
  private final ReadStates readStates;
  private final Snapshots snapshots;
  private final Counters counters;
  private final PrefetchBudget prefetch;
  private volatile @Nullable ReadSampler sampler;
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

  /** Sets where gets report the tables that they search in vain, if anywhere. */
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

  /** Returns the value of a key as of a snapshot, or else of now. */
  public byte @Nullable [] get(byte[] key, Snapshots.@Nullable Hold snapshot) {
    int stripe = ReadState.stripe();
    ReadState readState = readStates.pin(stripe);
    try {
      GetContext lookup =
          find(readState, key, sequenceOf(snapshot), snapshot == null ? NOW : snapshot.time);
      byte[] value = readState.valueOf(lookup);
      recycle(lookup);
      return value;
    } finally {
      readStates.unpin(readState, stripe);
    }
  }

  /** Copies the value to a buffer if it fits, and returns its size, or -1 if there is none. */
  public int get(byte[] key, ByteBuffer into, Snapshots.@Nullable Hold snapshot) {
    int stripe = ReadState.stripe();
    ReadState readState = readStates.pin(stripe);
    try {
      GetContext lookup =
          find(readState, key, sequenceOf(snapshot), snapshot == null ? NOW : snapshot.time);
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
      readStates.unpin(readState, stripe);
    }
  }

  /** Returns the values of some keys as of one moment. */
  public List<byte @Nullable []> getAll(List<byte[]> keys, Snapshots.@Nullable Hold snapshot) {
    return readStates.pinning(
        readState -> {
          long sequence = sequenceOf(snapshot);
          long time = timeOf(snapshot);
          List<byte @Nullable []> values = new ArrayList<>(keys.size());
          for (byte[] key : keys) {
            GetContext lookup = find(readState, key, sequence, time);
            values.add(readState.valueOf(lookup));
            recycle(lookup);
          }
          return values;
        });
  }

  public VersionedValue versionOf(byte[] key) {
    return readStates.pinning(
        readState -> {
          GetContext lookup = find(readState, key, sequenceOf(null), NOW);
          Entry found = lookup.found;
          var version =
              new VersionedValue(found.sequence, readState.valueOf(lookup), found.expiry());
          recycle(lookup);
          return version;
        });
  }

  private GetContext find(ReadState readState, byte[] key, long sequence, long time) {
    GetContext lookup = lookups.take().start(readStates.order, key, sequence);
    readState.find(lookup);
    Entry found = lookup.found;
    if (found.kind.suffix() > 0
        && found.expiry() <= (time == NOW ? snapshots.clock.millis() : time)) {
      found.becomeTombstone();
    }
    counters.addFilterResults(lookup);
    ReadSampler samples = lookup.searched > 1 ? sampler : null;
    if (samples != null) {
      samples.add(requireNonNull(lookup.firstSearched));
    }
    return lookup;
  }

  private void recycle(GetContext lookup) {
    if (!lookup.bulky) {
      lookups.giveBack(lookup);
    }
  }

  /** Opens a scan of the keys from {@code from} to before {@code to}, null being the end. */
  public ScanCursor scan(
      byte[] from, byte @Nullable [] to, Direction direction, Snapshots.@Nullable Hold snapshot) {
    if (readStates.order.isHashed()) {
      throw new UnsupportedOperationException(
          "The strategy hashes its keys, so it has no key order to scan in. Use scanUnordered, or convert the store to any other strategy, such as leveled.");
    }
    if (!readStates.scanned) {
      readStates.scanned = true;
    }
    return open(new UserIterator.Bounds(from, to, direction), tombstoneScans, snapshot);
  }

  /** Opens a scan of every key, in the store's own order. */
  public ScanCursor scanUnordered(Snapshots.@Nullable Hold snapshot) {
    return open(
        new UserIterator.Bounds(new byte[0], null, Direction.FORWARD),
        readStates.order.isHashed() ? null : tombstoneScans,
        snapshot);
  }

  private ScanCursor open(
      UserIterator.Bounds bounds,
      @Nullable TombstoneScanTracker reported,
      Snapshots.@Nullable Hold snapshot) {
    long id = scanIds.incrementAndGet();
    int stripe = ReadState.stripe();
    ReadState readState = readStates.pin(stripe);
    ScanCursor scan;
    try {
      long sequence = sequenceOf(snapshot);
      // An older read state may lack some writes up to that number, and scans tell each other what
      // is absent as of it.
      TombstoneScanTracker shared =
          snapshot != null || readStates.isCurrent(readState) ? reported : null;
      UserIterator keys = new UserIterator(readState, sequence, timeOf(snapshot), bounds, shared);
      scan =
          new ScanCursor(
              readStates.order,
              keys,
              new ScanBlobReader(readState, keys, prefetch),
              () -> {
                scans.remove(id);
                readStates.unpin(readState, stripe);
              });
      scans.put(id, scan);
    } catch (RuntimeException | Error e) {
      readStates.unpin(readState, stripe);
      throw e;
    }
    if (readStates.isShut()) { // Then closeScans may have missed it.
      scan.close();
      throw readStates.refusal();
    }
    return scan;
  }

  private long sequenceOf(Snapshots.@Nullable Hold snapshot) {
    if (snapshot == null) {
      return snapshots.visible();
    }
    if (snapshot.released) {
      throw ClosedErrors.snapshot();
    }
    return snapshot.sequence;
  }

  private long timeOf(Snapshots.@Nullable Hold snapshot) {
    return snapshot == null ? snapshots.clock.millis() : snapshot.time;
  }

  public int openScans() {
    return scans.size();
  }

  /** Closes the scans that their users have left open, once the read states are shut. */
  public void closeScans() {
    scans.values().forEach(ScanCursor::close);
  }
}
