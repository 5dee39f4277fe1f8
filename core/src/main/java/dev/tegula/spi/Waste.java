package dev.tegula.spi;

/**
 * The garbage (entries that no reader can see) that a {@link Plan.Sample} found, as fractions of
 * the bytes that it read.
 *
 * @param own the garbage within the sampled runs, which merging them would drop
 * @param total the garbage in all levels over the same keys
 */
public record Waste(double own, double total) {}
