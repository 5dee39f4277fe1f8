package dev.tegula.internal.engine;

import dev.tegula.internal.directory.DirectoryStorage;
import dev.tegula.internal.threads.Scheduler;
import dev.tegula.internal.threads.ThreadScheduler;
import dev.tegula.spi.Storage;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a store takes from the process around it, all of which a test can replace.
 *
 * @param scheduler which the store then owns
 * @param directories opens the storage that a {@code log.directory} names
 * @param newId the id that the store gets if it is new, which also seeds its hashes
 * @param hashMask for a store's id, the bits of its hashes that count
 */
public record Host(
    Scheduler scheduler,
    Function<String, Storage> directories,
    LongSupplier newId,
    LongUnaryOperator hashMask,
    @Nullable MeterRegistry registry) {
  /** Returns real threads, directories and chance. */
  public static Host real(@Nullable MeterRegistry registry) {
    return new Host(
        new ThreadScheduler(),
        DirectoryStorage::at,
        () -> new SecureRandom().nextLong(),
        id -> -1,
        registry);
  }
}
