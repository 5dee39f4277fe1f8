package dev.tegula.internal.write;

import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;

/**
 * For each hash of a key, the sequence number of its latest write. If that is older than an
 * update's read, the update can commit without reading again. The commit lock guards it.
 */
final class RecentWrites implements Batch.Visitor {
  private static final int BITS = 12;

  private final long[] latest = new long[1 << BITS];
  private final KeyOrder order;
  private long sequence;
  private long everything;

  /** Nothing is known of earlier writes, so every key counts as written at {@code sequence}. */
  RecentWrites(KeyOrder order, long sequence) {
    this.order = order;
    everything = sequence;
  }

  void add(Batch batch, long lastSequence) {
    sequence = lastSequence;
    batch.forEach(this);
  }

  @Override
  public void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
    if (kind == EntryKind.DELETE_RANGE) {
      everything = sequence;
    } else {
      latest[slot(order.hash(bytes, keyAt, keyAt + keyLength))] = sequence;
    }
  }

  long latest(byte[] key) {
    return Math.max(everything, latest[slot(order.hash(key, 0, key.length))]);
  }

  private static int slot(long hash) {
    return (int) (hash >>> (Long.SIZE - BITS));
  }
}
