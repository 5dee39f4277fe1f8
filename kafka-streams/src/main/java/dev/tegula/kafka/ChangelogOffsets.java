package dev.tegula.kafka;

import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Checkpoint} of an open store. Only the thread that writes the store may call it.
 *
 * <p>After any crash, Tegula holds a prefix of its writes. The order of the writes is therefore
 * enough for two invariants:
 *
 * <ol>
 *   <li>An offset is never ahead of the entries, because it is written after them.
 *   <li>A clean checkpoint means that no entry is uncommitted. The mark is removed before the first
 *       write, and only a close that follows a commit puts it back.
 * </ol>
 */
final class ChangelogOffsets {
  private final Store store;
  private Map<TopicPartition, Long> offsets;
  private boolean tainted;
  private boolean writtenSinceCommit;

  /** Reads the checkpoint, and marks the store as open. */
  ChangelogOffsets(Store store, boolean exactlyOnce) {
    byte[] stored = store.get(Checkpoint.KEY);
    Checkpoint last = stored == null ? new Checkpoint(Map.of(), true) : Checkpoint.decode(stored);
    this.store = store;
    this.offsets = last.offsets();
    this.tainted = exactlyOnce && !last.clean();
    save(offsets, false);
  }

  /**
   * Returns whether the entries may include writes of an aborted transaction. Neither a commit nor
   * a close changes that.
   */
  boolean isTainted() {
    return tainted;
  }

  /** Deletes the entries and their offsets atomically, which ends the taint. */
  void discard(KeyRange entries) {
    byte[] empty = new Checkpoint(Map.of(), false).encode();
    store.write(new WriteBatch().deleteRange(entries).put(Checkpoint.KEY, empty));
    offsets = Map.of();
    tainted = false;
  }

  @Nullable Long get(TopicPartition partition) {
    return offsets.get(partition);
  }

  /** Notes that processing is about to write. Restored records are committed already. */
  void beforeWrite() {
    writtenSinceCommit = true;
  }

  /** Stores offsets. A null offset removes that of its partition, and an empty map removes all. */
  void commit(Map<TopicPartition, Long> changes) {
    Map<TopicPartition, Long> next = new HashMap<>(changes.isEmpty() ? Map.of() : offsets);
    next.putAll(changes);
    next.values().removeIf(Objects::isNull);
    if (!next.equals(offsets)) {
      save(next, false);
    }
    writtenSinceCommit = false;
  }

  /**
   * Marks the store as clean if it is. Streams also closes a store whose transaction has failed,
   * and the process may die before Streams deletes it.
   */
  void close() {
    if (!tainted && !writtenSinceCommit) {
      save(offsets, true);
    }
  }

  private void save(Map<TopicPartition, Long> next, boolean clean) {
    store.put(Checkpoint.KEY, new Checkpoint(next, clean).encode());
    offsets = next;
  }
}
