package dev.tegula.internal.version;

/**
 * How much of the log is safe in tables.
 *
 * @param sequence the last write that has been flushed
 * @param firstSegment the first segment that recovery must read
 */
public record FlushPoint(long sequence, long firstSegment) {}
