package dev.tegula.internal.keyspace;

import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.LogHistory;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memtables whose writes are in one WAL segment, waiting to be flushed together.
 *
 * @param memtables one for each keyspace that was written
 * @param flushPoint where recovery starts once they have been flushed
 * @param segment the segment, unless it has no writes
 * @param endsInDoubt whether a write after the last one has failed, and may have been seen by a
 *     follower
 * @param keepable the size of the segment if that may become a blob file, or else zero
 * @param weight the most that flushing them will write
 * @param onFlushed returns their memory to the budget, if there is one
 */
public record SealedGeneration(
    List<Member> memtables,
    FlushPoint flushPoint,
    LogHistory.@Nullable Segment segment,
    boolean endsInDoubt,
    long keepable,
    long weight,
    Runnable onFlushed) {
  /** The memtable of one keyspace, and the size of its writes whose values stayed in the WAL. */
  public record Member(LsmTree tree, MemtableHandle writes, long separated) {}

  /** Adds this generation to a history. */
  LogHistory addTo(LogHistory history) {
    LogHistory flushed = segment == null ? history : history.with(segment);
    return endsInDoubt ? flushed.withSkip(flushPoint.sequence()) : flushed;
  }

  /**
   * Returns whether the WAL segment should be kept as this member's blob file, which saves copying
   * its values. Only the member with the most separated bytes qualifies, and only if they fill half
   * the segment.
   */
  @SuppressWarnings("ReferenceEquality") // Members are told apart by identity.
  boolean belongsTo(Member member) {
    return keepable > 0
        && 2 * member.separated >= keepable
        && member == Collections.max(memtables, Comparator.comparingLong(Member::separated));
  }
}
