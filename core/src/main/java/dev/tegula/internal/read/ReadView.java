package dev.tegula.internal.read;

import org.jspecify.annotations.Nullable;

/**
 * What a reader of one keyspace sees, if not the present: a snapshot, and in a transaction its own
 * writes too.
 *
 * @param reads where a transaction's reads are noted
 */
public record ReadView(
    Snapshots.Hold snapshot, @Nullable PendingWrites writes, @Nullable ReadSet reads) {
  public static ReadView of(Snapshots.Hold snapshot) {
    return new ReadView(snapshot, null, null);
  }
}
