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
 *   <li>A clean checkpoint means that no entry is uncommitted. Unless writes are buffered, the mark
 *       is removed before the first write, and only a close that follows a commit puts it back.
 * </ol>
 */
final class ChangelogOffsets {
  private final Store store;
  private final CommitMode mode;
  private Map<TopicPartition, Long> offsets;

  /**
   * Whether the entries may include writes of an aborted transaction. Neither a commit nor a close
   * changes that.
   */
  private boolean tainted;

  /** Whether Streams' checkpoint file, if there is one, describes these entries. */
  private boolean ownsFile;

  private boolean writtenSinceCommit;

  /** Reads the checkpoint, and marks the store as open. */
  ChangelogOffsets(Store store, CommitMode mode) {
    byte[] stored = store.get(Checkpoint.KEY);
    Checkpoint last =
        stored == null ? new Checkpoint(Map.of(), true, false) : Checkpoint.decode(stored);
    this.store = store;
    this.mode = mode;
    this.offsets = mode.offsetsInFile() ? Map.of() : last.offsets();
    this.tainted = mode.exactlyOnce() && !last.clean();
    this.ownsFile = last.inFile();
    save(offsets, isCleanWhileOpen());
  }

  private boolean isCleanWhileOpen() {
    return mode.buffered() && !tainted;
  }

  boolean isTainted() {
    return tainted;
  }

  /**
   * Returns whether the entries cannot be trusted, and must be deleted before a restore. Streams
   * wipes neither a global store nor a transactional one.
   *
   * <p>Streams commits a corrupted task without offsets, aborted writes and all, before it wipes
   * it. So buffering does not make entries without an offset safe.
   */
  boolean mustDiscard(TopicPartition partition) {
    return tainted || (mode.isTransactional() && !offsets.containsKey(partition));
  }

  /** Deletes the entries with their position and offsets, atomically. */
  void discard(KeyRange entries) {
    byte[] empty = new Checkpoint(Map.of(), mode.buffered(), false).encode();
    store.write(
        new WriteBatch().deleteRange(entries).delete(Positions.KEY).put(Checkpoint.KEY, empty));
    offsets = Map.of();
    tainted = false;
  }

  @Nullable Long get(TopicPartition partition) {
    return offsets.get(partition);
  }

  /**
   * Takes the offsets that Streams has read from the checkpoint file of a Kafka before 4.3. They
   * are ignored unless this store was last written under such a Kafka, since they may describe
   * RocksDB's entries.
   */
  void adopt(Map<TopicPartition, Long> fromFile) {
    if (ownsFile) {

      ownsFile = false;
      save(fromFile, isCleanWhileOpen());
    }
  }

  /**
   * Notes that processing is about to write to the store. Restored records are committed already.
   */
  void beforeWrite() {
    writtenSinceCommit = true;
  }

  /** Stores offsets. A null offset removes that of its partition, and an empty map removes all. */
  void commit(Map<TopicPartition, Long> changes) {
    Map<TopicPartition, Long> next = new HashMap<>(changes.isEmpty() ? Map.of() : offsets);
    next.putAll(changes);
    next.values().removeIf(Objects::isNull);
    if (!next.equals(offsets)) {
      save(next, isCleanWhileOpen());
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
    store.put(Checkpoint.KEY, new Checkpoint(next, clean, mode.offsetsInFile()).encode());
    offsets = Map.copyOf(next);
  }
}
