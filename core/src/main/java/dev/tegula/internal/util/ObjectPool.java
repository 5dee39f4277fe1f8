package dev.tegula.internal.util;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Objects to reuse, so that a hot path allocates nothing. Thread-safe: a taker owns what it gets.
 */
public final class ObjectPool<T> {
  /** One that holds more than this is better left to the garbage collector. */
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

  private static int slot() {
    return (int) (Thread.currentThread().getId() & (SLOTS - 1)) * STRIDE;
  }
}
