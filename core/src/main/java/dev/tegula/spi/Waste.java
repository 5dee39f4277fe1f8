package dev.tegula.spi;

/**
 * The garbage (entries that no reader can see) that a {@link Plan.Sample} found, as fractions of
 * the bytes that it read.
 *
 * @param own within its runs, which merging them would drop
 * @param total within all levels over the same keys
 */
public record Waste(double own, double total) {}
