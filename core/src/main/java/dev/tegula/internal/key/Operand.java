package dev.tegula.internal.key;

/** A merge operand that a get has met. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Operand(long sequence, byte[] value, long expiry) {}
