package dev.tegula.internal.view;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.metrics.Counters;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets and scans. Thread-safe, and takes no lock.
 *
 * <p>A read pins a view first and then settles on its sequence number. The other way round, a merge
 * in between could drop the version that the number calls for.
 */
public final class Reads {
  private final Views views;
  private final LongSupplier visible;
  private final Counters counters;
  private final Prefetch prefetch;
  private final @Nullable ReadSampler sampler;
  private final Set<Scan> scans = ConcurrentHashMap.newKeySet();

  public Reads(
      Views views,
      LongSupplier visible,
      Prefetch prefetch,
      @Nullable ReadSampler sampler,
      Counters counters) {
    this.prefetch = prefetch;
    this.sampler = sampler;
    this.views = views;
    this.visible = visible;
    this.counters = counters;
  }

  /** Looks a key up as of a snapshot, or else of now. */
  public Lookup get(byte[] key, Snapshots.@Nullable Hold snapshot) {
    int stripe = View.stripe();
    View view = views.pin(stripe);
    try {
      Lookup lookup = views.order.lookup(key, sequenceOf(snapshot));
      view.get(lookup);
      counters.addFilterResults(lookup);
      if (sampler != null && lookup.searched > 1) {
        sampler.add(requireNonNull(lookup.firstSearched));
      }
      return lookup;
    } finally {
      views.unpin(view, stripe);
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
    return open(from, to, direction, snapshot);
  }

  /** Opens a scan of every key, in the store's own order. */
  public Scan scanUnordered(Snapshots.@Nullable Hold snapshot) {
    return open(new byte[0], null, Direction.FORWARD, snapshot);
  }

  private Scan open(
      byte[] from, byte @Nullable [] to, Direction direction, Snapshots.@Nullable Hold snapshot) {
    int stripe = View.stripe();
    View view = views.pin(stripe);
    Scan scan;
    try {
      long sequence = sequenceOf(snapshot);
      LiveKeys keys = new LiveKeys(view, sequence, from, to, direction);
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
      return visible.getAsLong();
    }
    if (snapshot.released) {
      throw Closed.snapshot();
    }
    return snapshot.sequence;
  }

  public int openScans() {
    return scans.size();
  }

  /** Closes the scans that their users have left open, once the views are shut. */
  public void closeScans() {
    scans.forEach(Scan::close);
  }
}
