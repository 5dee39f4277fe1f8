package dev.tegula.internal.metrics;

import static java.util.Objects.requireNonNull;

import dev.tegula.Stats;
import dev.tegula.Stats.Cause;
import dev.tegula.Stats.Operation;
import dev.tegula.Stats.Stall;
import dev.tegula.internal.key.GetContext;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Zones;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Totals since the store was opened. Any thread may add or read, and readings are not one snapshot.
 *
 * <p>Reading the clock twice would cost a tenth of a get, so without a registry only a random
 * sample of operations is timed.
 */
public final class Counters {
  private static final int SAMPLE_EVERY = 128;
  private static final long UNTIMED = Long.MIN_VALUE;

  public final EnumCounter<Operation> operations = new EnumCounter<>(Operation.class);
  public final EnumCounter<Operation> timedOperations = new EnumCounter<>(Operation.class);
  public final EnumCounter<Operation> timedNanos = new EnumCounter<>(Operation.class);
  public final EnumCounter<Cause> bytesWritten = new EnumCounter<>(Cause.class);
  public final EnumCounter<Stats.Route> routed = new EnumCounter<>(Stats.Route.class);
  public final EnumCounter<Plan.Reason> compacted = new EnumCounter<>(Plan.Reason.class);
  public final EnumCounter<Stall> stalls = new EnumCounter<>(Stall.class);
  public final EnumCounter<Stall> stallNanos = new EnumCounter<>(Stall.class);

  public final LongAdder filterNegatives = new LongAdder();
  public final LongAdder filterPositives = new LongAdder();
  public final LongAdder filterFalsePositives = new LongAdder();
  public final LongAdder flushes = new LongAdder();
  public final LongAdder compactions = new LongAdder();
  public final LongAdder failures = new LongAdder();
  public final LongAdder conflicts = new LongAdder();
  public final LongAdder leaks = new LongAdder();
  public final Events events;
  private final AtomicLong userBytes = new AtomicLong();

  /** Set at most once, before the store is handed to its user. */
  private @Nullable Map<Operation, Timer> timers;

  public Counters(String location) {
    events = new Events(location);
  }

  public void timeWith(Map<Operation, Timer> byOperation) {
    timers = byOperation;
  }

  /** Includes the cleaning and padding of zoned storage. Call it before the store is in use. */
  public void include(Zones zones) {
    bytesWritten.include(Cause.CLEANING, zones::cleanedBytes);
    bytesWritten.include(Cause.PADDING, zones::paddingBytes);
  }

  /** Returns what to pass to {@link #finish}. */
  public long start() {
    return timers != null || ThreadLocalRandom.current().nextInt(SAMPLE_EVERY) == 0
        ? System.nanoTime()
        : UNTIMED;
  }

  public void finish(Operation operation, long start) {
    operations.add(operation, 1);
    if (start != UNTIMED) {
      long nanos = System.nanoTime() - start;
      timedOperations.add(operation, 1);
      timedNanos.add(operation, nanos);
      if (timers != null) {
        requireNonNull(timers.get(operation)).record(nanos, TimeUnit.NANOSECONDS);
      }
    }
  }

  public void addFilterResults(GetContext lookup) {
    addIfAny(filterNegatives, lookup.filterNegatives);
    addIfAny(filterPositives, lookup.filterPositives);
    addIfAny(filterFalsePositives, lookup.filterFalsePositives);
  }

  private static void addIfAny(LongAdder total, int count) {
    if (count != 0) {
      total.add(count);
    }
  }

  /** The caller holds the commit lock, which spares each put an atomic update. */
  public void addUserBytes(long bytes) {
    userBytes.setRelease(userBytes.getPlain() + bytes);
  }

  public long userBytes() {
    return userBytes.get();
  }

  public LongConsumer writesOf(Cause cause) {
    return bytes -> bytesWritten.add(cause, bytes);
  }

  public double writeAmplification() {
    long given = userBytes();
    return given == 0 ? 0 : (double) bytesWritten.total() / given;
  }
}
