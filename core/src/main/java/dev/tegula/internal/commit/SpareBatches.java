package dev.tegula.internal.commit;

import dev.tegula.internal.entry.Batch;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Batches to reuse for single writes, so that a put allocates nothing. A taker owns its batch. */
final class SpareBatches {
  private static final int SLOTS = 16;
  private static final int STRIDE = 16;
  private static final int MAX_KEPT_BYTES = 32 << 10;

  private final AtomicReferenceArray<@Nullable Batch> slots =
      new AtomicReferenceArray<>(SLOTS * STRIDE);

  Batch take() {
    Batch spare = slots.getAndSet(slot(), null);
    return spare == null ? new Batch() : spare;
  }

  void giveBack(Batch batch) {
    if (batch.userBytes() <= MAX_KEPT_BYTES) {
      batch.clear();
      slots.setRelease(slot(), batch);
    }
  }

  private static int slot() {
    return (int) (Thread.currentThread().getId() & (SLOTS - 1)) * STRIDE;
  }
}
