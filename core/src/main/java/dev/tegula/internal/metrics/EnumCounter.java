package dev.tegula.internal.metrics;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/** A thread-safe total for each constant of an enum. */
@SuppressWarnings("EnumOrdinal") // Indexes an array that never leaves memory.
public final class EnumCounter<E extends Enum<E>> {
  private final Class<E> type;
  private final LongAdder[] totals;
  private final Map<E, LongSupplier> elsewhere;

  EnumCounter(Class<E> type) {
    this.type = type;
    this.elsewhere = new EnumMap<>(type);
    this.totals = new LongAdder[type.getEnumConstants().length];
    Arrays.setAll(totals, i -> new LongAdder());
  }

  public void add(E key, long amount) {
    totals[key.ordinal()].add(amount);
  }

  /** Counts a total that is kept elsewhere. Must be called before other threads use the counter. */
  void include(E key, LongSupplier total) {
    elsewhere.put(key, total);
  }

  public long get(E key) {
    return totals[key.ordinal()].sum() + elsewhere.getOrDefault(key, () -> 0).getAsLong();
  }

  public long total() {
    return Arrays.stream(type.getEnumConstants()).mapToLong(this::get).sum();
  }

  /** Returns the totals as they are now. */
  public ToLongFunction<E> freeze() {
    Map<E, Long> frozen = new EnumMap<>(type);
    for (E key : type.getEnumConstants()) {
      frozen.put(key, get(key));
    }
    return key -> requireNonNull(frozen.get(key));
  }
}
