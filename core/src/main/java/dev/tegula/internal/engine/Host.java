package dev.tegula.internal.engine;

import dev.tegula.internal.budget.Commons;
import dev.tegula.internal.threads.Pool;
import dev.tegula.internal.threads.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a store takes from the process around it, all of which a test can replace.
 *
 * @param scheduler which the store then owns
 * @param newId the id that the store gets if it is new, which also seeds its hashes
 * @param hashMask for a store's id, the bits of its hashes that count
 * @param commons what it shares with other stores, if anything
 */
public record Host(
    Scheduler scheduler,
    InstantSource clock,
    LongSupplier newId,
    LongUnaryOperator hashMask,
    @Nullable Commons commons,
    @Nullable MeterRegistry registry) {
  /** Returns real threads and chance. */
  public static Host real(
      InstantSource clock, @Nullable Commons commons, @Nullable MeterRegistry registry) {
    Pool threads = commons == null ? new Pool(Integer.MAX_VALUE) : commons.threads();
    return new Host(
        threads.newMember(),
        clock,
        () -> new SecureRandom().nextLong(),
        id -> -1,
        commons,
        registry);
  }
}
