package dev.tegula.internal.util;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reusable objects, so that a hot path allocates nothing. Thread-safe: a taker owns its object. */
public final class ObjectPool<T> {
  /** An object that holds more than this should not be returned to the pool. */
  public static final int MAX_BYTES = 32 << 10;

  private static final int SLOTS = 16;
  private static final int STRIDE = 16;

  private final AtomicReferenceArray<@Nullable T> slots =
      new AtomicReferenceArray<>(SLOTS * STRIDE);
  private final Supplier<T> maker;

  public ObjectPool(Supplier<T> maker) {
    this.maker = maker;
  }

  public T take() {
    T spare = slots.getAndSet(slot(), null);
    return spare == null ? maker.get() : spare;
  }

  public void giveBack(T spare) {
    slots.setRelease(slot(), spare);
  }

  /** Gives an object back, and returns any that it displaces. */
  public Optional<T> exchange(T spare) {
    return Optional.ofNullable(slots.getAndSet(slot(), spare));
  }

  private static int slot() {
    return (int) (Thread.currentThread().getId() & (SLOTS - 1)) * STRIDE;
  }
}
