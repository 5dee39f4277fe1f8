package dev.tegula.internal.read;

import org.jspecify.annotations.Nullable;

/** What an update reads: a value, and the sequence number of the key's last write or zero. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
public record VersionedValue(long sequence, byte @Nullable [] value, long expiry) {}
