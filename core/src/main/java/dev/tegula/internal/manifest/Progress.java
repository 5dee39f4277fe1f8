package dev.tegula.internal.manifest;

/**
 * How much of the log is safe in tables.
 *
 * @param sequence the last write that has been flushed
 * @param firstLog the first segment that recovery must read
 */
public record Progress(long sequence, long firstLog) {}
