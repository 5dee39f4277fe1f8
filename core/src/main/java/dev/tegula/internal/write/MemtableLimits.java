package dev.tegula.internal.write;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.memtable.Memtable;

/**
 * The bounds on unflushed writes.
 *
 * @param size the size at which a memtable is full
 * @param count how many memtables there may be, the active one included
 * @param threshold the size from which a value stays in the WAL, or {@link Memtable#NO_THRESHOLD}
 * @param segmentSize a memtable with such values is also full when its WAL segment has this size
 * @param keepsSegments whether the WAL is on the same storage as the blob files
 */
public record MemtableLimits(
    long size, int count, int threshold, long segmentSize, boolean keepsSegments) {
  public static MemtableLimits of(Config config, boolean keepsSegments) {
    return new MemtableLimits(
        config.get(OptionKeys.MEMTABLE_SIZE),
        config.get(OptionKeys.MEMTABLE_COUNT),
        config.threshold(),
        config.get(OptionKeys.VALUES_SEGMENT),
        keepsSegments);
  }
}
