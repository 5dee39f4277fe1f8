package dev.tegula;

/**
 * The approximate contents of a range of keys.
 *
 * @param keys how many keys have a value
 * @param bytes the size of those keys and their values, before any compression
 */
public record Estimate(long keys, long bytes) {}
