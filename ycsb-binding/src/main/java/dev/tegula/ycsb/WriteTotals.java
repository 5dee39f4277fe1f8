package dev.tegula.ycsb;

/**
 * The byte counts from which write amplification is computed.
 *
 * @param userBytes the bytes of the keys and values that the user wrote
 * @param bytesWritten the bytes that the engine wrote to storage
 */
public record WriteTotals(long userBytes, long bytesWritten) {}
