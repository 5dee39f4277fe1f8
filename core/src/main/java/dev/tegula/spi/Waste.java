package dev.tegula.spi;

/**
 * What a {@link Plan.Sample} found that no reader can see, as shares of the bytes that it read.
 *
 * @param own within its runs, which merging them would drop
 * @param total within all levels over the same keys
 */
public record Waste(double own, double total) {}
