package dev.tegula.internal.read;

import org.jspecify.annotations.Nullable;

/**
 * What an update reads.
 *
 * @param sequence the number of the write that decides the key, or zero
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
public record VersionedValue(long sequence, byte @Nullable [] value, long expiry) {}
