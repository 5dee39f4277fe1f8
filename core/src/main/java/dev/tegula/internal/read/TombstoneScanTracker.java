package dev.tegula.internal.read;

import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Where scans have had to step over many deleted keys. Thread-safe. */
public final class TombstoneScanTracker {
  /** One step of a scan is reported if it passes this many. */
  static final int STRETCH = 64;

  /** So many steps cost about as much as a small compaction does. */
  private static final long PATIENCE = 16 << 10;

  private final AtomicLong passed = new AtomicLong();
  private volatile @Nullable Span latest;

  void report(byte[] one, byte[] other, int keys) {
    latest = new Span(Key.of(one), Key.of(one)).union(new Span(Key.of(other), Key.of(other)));
    passed.addAndGet(keys);
  }

  /** Returns the stretch that was crossed last, once such crossings have cost enough. */
  public Optional<Span> worst() {
    return passed.get() < PATIENCE ? Optional.empty() : Optional.ofNullable(latest);
  }

  public void forget() {
    passed.set(0);
  }
}
