package dev.tegula.kafka;

import com.google.common.collect.AbstractIterator;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one Kafka transaction, held on the heap until it commits. Streams bounds them: it
 * commits early once they pass {@code statestore.uncommitted.max.bytes}.
 *
 * <p>One thread writes, and any may read. A row keeps its overwritten versions, so that a scan sees
 * the moment at which it began without copying the buffer. A buffer is replaced, and never cleared.
 */
final class WriteBuffer {
  /** About what a version and its place in the map take on the heap, beside the key and value. */
  private static final int OVERHEAD = 128;

  /** A commit is one atomic batch up to this size, and several beyond it. */
  private static final long MAX_BATCH = 256 << 20;

  private static final int ALWAYS_STORABLE = 64 << 10;

  /** One write to a row. */
  static final class Version {
    /** Null for a deletion. */
    private final byte @Nullable [] value;

    private final long number;
    private final @Nullable Version older;

    private Version(byte @Nullable [] value, long number, @Nullable Version older) {
      this.value = value;
      this.number = number;
      this.older = older;
    }

    byte @Nullable [] value() {
      return value == null ? null : value.clone();
    }

    boolean isDeletion() {
      return value == null;
    }

    private @Nullable Version asOf(long moment) {
      Version version = this;
      while (version != null && version.number > moment) {
        version = version.older;
      }
      return version;
    }
  }

  private final NavigableMap<Bytes, Version> rows = new ConcurrentSkipListMap<>();
  private final List<KeyRange> dropped = new ArrayList<>();
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();

  /** Sets a row, or deletes it if the value is null. */
  void put(byte[] row, byte @Nullable [] value) {
    int size = row.length + (value == null ? 0 : value.length);
    if (size > ALWAYS_STORABLE) {
      // A row that the store refuses must fail now. At the commit it would already be in the
      // changelog.
      StoreSchema.into(new WriteBatch()).accept(row, value);
    }
    byte[] copy = value == null ? null : value.clone();
    long number = writes.incrementAndGet();
    rows.compute(Bytes.wrap(row), (key, older) -> new Version(copy, number, older));
    bytes.addAndGet(OVERHEAD + size);
  }

  /**
   * Deletes a range at the commit. Until then reads still see it, and nothing more may be put in
   * it.
   */
  void dropAtCommit(KeyRange range) {
    dropped.add(range);
  }

  @Nullable Version get(byte[] row) {
    return rows.get(Bytes.wrap(row));
  }

  /** Returns the rows of a range as they are now. No put may run during this call. */
  Iterator<Map.Entry<Bytes, Version>> scan(RowRange range, boolean forward) {
    long moment = writes.get();
    NavigableMap<Bytes, Version> within = rows.subMap(range.low(), true, range.high(), false);
    Iterator<Map.Entry<Bytes, Version>> newest =
        (forward ? within : within.descendingMap()).entrySet().iterator();
    return new AbstractIterator<>() {
      @Override
      protected Map.@Nullable Entry<Bytes, Version> computeNext() {
        while (newest.hasNext()) {
          Map.Entry<Bytes, Version> row = newest.next();
          Version version = row.getValue().asOf(moment);
          if (version != null) {
            return Map.entry(row.getKey(), version);
          }
        }
        return endOfData();
      }
    };
  }

  long bytes() {
    return bytes.get();
  }

  void writeTo(Store store) {
    WriteBatch batch = new WriteBatch();
    long size = 0;
    for (Map.Entry<Bytes, Version> row : rows.entrySet()) {
      byte[] key = row.getKey().get();
      byte[] value = row.getValue().value;
      StoreSchema.into(batch).accept(key, value);
      size += OVERHEAD + key.length + (value == null ? 0 : value.length);
      if (size > MAX_BATCH) {
        store.write(batch);
        batch.clear();
        size = 0;
      }
    }
    dropped.forEach(batch::deleteRange);
    if (!batch.isEmpty()) {
      store.write(batch);
    }
  }
}
