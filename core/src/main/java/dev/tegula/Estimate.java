package dev.tegula;

/**
 * About how much a range of keys holds.
 *
 * @param keys how many keys have a value
 * @param bytes the size of those keys and their values, before any compression
 */
public record Estimate(long keys, long bytes) {}
