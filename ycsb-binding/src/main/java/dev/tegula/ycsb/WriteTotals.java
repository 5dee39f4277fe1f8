package dev.tegula.ycsb;

/**
 * The two sides of write amplification.
 *
 * @param userBytes the bytes of the keys and values given to the engine
 * @param bytesWritten the bytes that the engine wrote to storage
 */
public record WriteTotals(long userBytes, long bytesWritten) {}
