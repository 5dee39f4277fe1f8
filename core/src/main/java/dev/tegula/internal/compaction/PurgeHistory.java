package dev.tegula.internal.compaction;

import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The purges that clean-up has asked for lately. Whatever tombstones a purge left behind are needed
 * by a snapshot or a quarantine, so they are no reason for another. One job at a time owns it.
 */
final class PurgeHistory {
  private static final int MAX_PURGES = 64;

  /** A purge, and the last write that every reader saw when it was asked for. */
  private record Past(Purge purge, Span span, long settled) {}

  private final Deque<Past> purges = new ArrayDeque<>();

  void add(Purge purge, Span span, long oldestSnapshot) {
    if (purges.size() == MAX_PURGES) {
      purges.remove();
    }
    purges.add(new Past(purge, span, Math.min(purge.sequence, oldestSnapshot)));
  }

  /** Returns whether a purge has already removed all that it could from a run's entries. */
  boolean hasPurged(Run run) {
    return purges.stream()
        .anyMatch(
            past ->
                past.purge.completed
                    && run.newestSequence() <= past.settled
                    && past.span.overlaps(run.span()));
  }
}
