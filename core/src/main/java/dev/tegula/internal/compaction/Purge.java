package dev.tegula.internal.compaction;

import dev.tegula.StoreFullException;
import dev.tegula.spi.Horizon;
import dev.tegula.spi.Span;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A request to compact until nothing is left that was obsolete at a flushed sequence number. */
public final class Purge {
  final long sequence;

  /** The keys to compact, or null for all. */
  final @Nullable Span span;

  /** True if a user asked for it, and false if clean-up did. */
  final boolean awaited;

  /** Says when to give up early. It is tested in the scheduler's pass. */
  final BooleanSupplier enough;

  /** Set by the picker once the jobs that began before the request have ended. */
  @Nullable Horizon horizon;

  /**
   * Whether it ran to completion. This and {@code failure}, for a step that did not fit, are set
   * before {@code ended}.
   */
  volatile boolean completed;

  volatile @Nullable StoreFullException failure;

  /** Any thread may set it, and none clears it. */
  volatile boolean ended;

  public Purge(long sequence, @Nullable Span span, boolean awaited, BooleanSupplier enough) {
    this.awaited = awaited;
    this.sequence = sequence;
    this.span = span;
    this.enough = enough;
  }

  public boolean hasEnded() {
    return ended;
  }
}
