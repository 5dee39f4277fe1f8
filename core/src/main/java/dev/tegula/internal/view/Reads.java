package dev.tegula.internal.view;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.threads.Spares;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gets and scans. Thread-safe, and takes no lock.
 *
 * <p>A read pins a view first and then settles on its sequence number and its time. The other way
 * round, a merge in between could drop the version that they call for.
 */
public final class Reads {
  /** Stands for a time that is read from the clock only if it turns out to matter. */
  private static final long NOW = Long.MIN_VALUE;

  public final Graveyard graveyard = new Graveyard();

  private final Views views;
  private final Snapshots snapshots;
  private final Counters counters;
  private final Prefetch prefetch;
  private final @Nullable ReadSampler sampler;
  private final Set<Scan> scans = ConcurrentHashMap.newKeySet();
  private final Spares<Lookup> lookups = new Spares<>(Lookup::new);

  public Reads(
      Views views,
      Snapshots snapshots,
      Prefetch prefetch,
      @Nullable ReadSampler sampler,
      Counters counters) {
    this.prefetch = prefetch;
    this.sampler = sampler;
    this.views = views;
    this.snapshots = snapshots;
    this.counters = counters;
  }

  /** Returns the value of a key as of a snapshot, or else of now. */
  public byte @Nullable [] get(byte[] key, Snapshots.@Nullable Hold snapshot) {
    int stripe = View.stripe();
    View view = views.pin(stripe);
    try {
      Lookup lookup = find(view, key, sequenceOf(snapshot), snapshot == null ? NOW : snapshot.time);
      byte[] value = view.valueOf(lookup);
      recycle(lookup);
      return value;
    } finally {
      views.unpin(view, stripe);
    }
  }

  /** Copies the value to a buffer if it fits, and returns its size, or -1 if there is none. */
  public int get(byte[] key, ByteBuffer into, Snapshots.@Nullable Hold snapshot) {
    int stripe = View.stripe();
    View view = views.pin(stripe);
    try {
      Lookup lookup = find(view, key, sequenceOf(snapshot), snapshot == null ? NOW : snapshot.time);
      Entry found = lookup.found;
      int size =
          found.kind.isAddress()
              ? found.address().length()
              : found.kind.isInline() ? found.valueSize() : -1;
      if (size <= into.remaining() && found.kind.isAddress()) {
        into.put(view.read(key, found.address()));
      } else if (size <= into.remaining() && size >= 0) {
        found.copyValue(into);
      }
      recycle(lookup);
      return size;
    } finally {
      views.unpin(view, stripe);
    }
  }

  /** Returns the values of some keys as of one moment. */
  public List<byte @Nullable []> getAll(List<byte[]> keys, Snapshots.@Nullable Hold snapshot) {
    return views.pinning(
        view -> {
          long sequence = sequenceOf(snapshot);
          long time = timeOf(snapshot);
          List<byte @Nullable []> values = new ArrayList<>(keys.size());
          for (byte[] key : keys) {
            Lookup lookup = find(view, key, sequence, time);
            values.add(view.valueOf(lookup));
            recycle(lookup);
          }
          return values;
        });
  }

  public Version versionOf(byte[] key) {
    return views.pinning(
        view -> {
          Lookup lookup = find(view, key, sequenceOf(null), NOW);
          Version version =
              new Version(lookup.found.sequence, view.valueOf(lookup), lookup.found.expiry());
          recycle(lookup);
          return version;
        });
  }

  private Lookup find(View view, byte[] key, long sequence, long time) {
    Lookup lookup = lookups.take().start(views.order, key, sequence);
    view.find(lookup);
    Entry found = lookup.found;
    if (found.kind.suffix() > 0
        && found.expiry() <= (time == NOW ? snapshots.clock.millis() : time)) {
      found.becomeTombstone();
    }
    counters.addFilterResults(lookup);
    if (sampler != null && lookup.searched > 1) {
      sampler.add(requireNonNull(lookup.firstSearched));
    }
    return lookup;
  }

  private void recycle(Lookup lookup) {
    if (!lookup.bulky) {
      lookups.giveBack(lookup);
    }
  }

  /** Opens a scan of the keys from {@code from} to before {@code to}, null being the end. */
  public Scan scan(
      byte[] from, byte @Nullable [] to, Direction direction, Snapshots.@Nullable Hold snapshot) {
    if (views.order.isHashed()) {
      throw new UnsupportedOperationException(
          "This store's strategy hashes its keys, so it has no key order to scan in. Use scanUnordered, or convert the store to any other strategy, such as leveled.");
    }
    if (!views.scanned) {
      views.scanned = true;
    }
    return open(new LiveKeys.Bounds(from, to, direction), graveyard, snapshot);
  }

  /** Opens a scan of every key, in the store's own order. */
  public Scan scanUnordered(Snapshots.@Nullable Hold snapshot) {
    return open(new LiveKeys.Bounds(new byte[0], null, Direction.FORWARD), null, snapshot);
  }

  private Scan open(
      LiveKeys.Bounds bounds, @Nullable Graveyard reported, Snapshots.@Nullable Hold snapshot) {
    int stripe = View.stripe();
    View view = views.pin(stripe);
    Scan scan;
    try {
      LiveKeys keys = new LiveKeys(view, sequenceOf(snapshot), timeOf(snapshot), bounds, reported);
      scan =
          new Scan(
              views.order,
              keys,
              new ScanValues(view, keys, prefetch),
              done -> {
                scans.remove(done);
                views.unpin(view, stripe);
              });
      scans.add(scan);
    } catch (RuntimeException | Error e) {
      views.unpin(view, stripe);
      throw e;
    }
    if (views.isShut()) { // Then closeScans may have missed it.
      scan.close();
      throw Closed.store();
    }
    return scan;
  }

  private long sequenceOf(Snapshots.@Nullable Hold snapshot) {
    if (snapshot == null) {
      return snapshots.visible();
    }
    if (snapshot.released) {
      throw Closed.snapshot();
    }
    return snapshot.sequence;
  }

  private long timeOf(Snapshots.@Nullable Hold snapshot) {
    return snapshot == null ? snapshots.clock.millis() : snapshot.time;
  }

  public int openScans() {
    return scans.size();
  }

  /** Closes the scans that their users have left open, once the views are shut. */
  public void closeScans() {
    scans.forEach(Scan::close);
  }
}
