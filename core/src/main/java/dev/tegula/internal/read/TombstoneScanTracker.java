package dev.tegula.internal.read;

import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Records where scans skip many deleted keys, so that clean-up compacts there. Thread-safe. */
public final class TombstoneScanTracker {
  /** A step of a scan is reported if it skips this many deleted keys. */
  static final int STRETCH = 64;

  /** Skipping this many keys costs about as much as a small compaction. */
  private static final long PATIENCE = 16 << 10;

  private final AtomicLong passed = new AtomicLong();
  private volatile @Nullable Span latest;

  void report(byte[] one, byte[] other, int keys) {
    latest = new Span(Key.of(one), Key.of(one)).union(new Span(Key.of(other), Key.of(other)));
    passed.addAndGet(keys);
  }

  /** Returns the key range that was reported last, once enough keys have been skipped. */
  public Optional<Span> worst() {
    return passed.get() < PATIENCE ? Optional.empty() : Optional.ofNullable(latest);
  }

  public void forget() {
    passed.set(0);
  }
}
