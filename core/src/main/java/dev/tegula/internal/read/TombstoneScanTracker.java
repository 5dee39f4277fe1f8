package dev.tegula.internal.read;

import dev.tegula.internal.key.Visibility;
import dev.tegula.spi.Span;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Records where scans step over many deleted keys, so that clean-up compacts there. Thread-safe.
 */
public final class TombstoneScanTracker {
  /** A step of a scan is reported if it passes this many deleted keys. */
  static final int STRETCH = 64;

  /** Stepping over this many keys costs about as much as a small compaction. */
  private static final long PATIENCE = 16 << 10;

  /** Dead keys, with the sequence number of their oldest tombstone and their earliest expiry. */
  public record Stretch(Span span, long oldestTombstone, long firstExpiry) {
    /** Returns whether a compaction could remove any of them, in spite of the snapshots. */
    public boolean isRemovable(Visibility visibility) {
      return (oldestTombstone < Long.MAX_VALUE && oldestTombstone <= visibility.oldest())
          || firstExpiry <= visibility.now();
    }
  }

  private final AtomicLong passed = new AtomicLong();
  private volatile @Nullable Stretch latest;

  void report(Stretch stretch, int keys) {
    latest = stretch;
    passed.addAndGet(keys);
  }

  /** Returns the stretch that was reported last, once enough keys have been stepped over. */
  public Optional<Stretch> latest() {
    return passed.get() < PATIENCE ? Optional.empty() : Optional.ofNullable(latest);
  }

  public void forget() {
    passed.set(0);
  }
}
