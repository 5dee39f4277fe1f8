package dev.tegula.kafka;

import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * The Tegula store behind a state store, with its position, offsets and uncommitted writes, from
 * {@code init} until {@code close}. It translates failures to the exceptions that Streams expects.
 *
 * <p>One thread at a time writes: the task's thread or the restoring thread. Any thread may read.
 * The position's monitor, which Streams' record cache also takes, makes three things atomic: a
 * write with the advance of the position, the move of buffered writes into the store, and the
 * opening of a scan over both.
 */
final class BackingStore implements AutoCloseable {
  final StoreSchema schema;

  final StateStoreContext context;
  private final TaskDirectory task;
  private final Path directory;
  private final Store store;
  private final CommitMode mode;
  private final ChangelogOffsets offsets;

  /** Null unless the mode is buffered. */
  private volatile @Nullable WriteBuffer buffer;

  /** Replaced only when the entries are discarded, before any record is processed. */
  private volatile Position position;

  private volatile Position saved;
  private volatile boolean closed;

  /** Takes over an open Tegula store. */
  BackingStore(
      String name, Store store, StoreSchema wanted, StateStoreContext context, CommitMode mode) {
    if (!store.isOrdered()) {
      throw new StoreException("Its strategy keeps no key order, which Streams needs.");
    }
    this.task = TaskDirectory.of(context);
    this.directory = task.store(name);
    this.store = store;
    this.context = context;
    this.mode = mode;
    LayoutUpgrade.run(store, task.checkpointOf(name), task.global());
    this.schema = SchemaMigration.adopt(store, wanted);
    byte[] stored = store.get(Positions.KEY);
    this.position = stored == null ? Position.emptyPosition() : Positions.decode(stored);
    this.saved = position.copy();
    this.offsets = new ChangelogOffsets(store, mode);
    if (mode.offsetsInFile() && offsets.isTainted()) {
      // Streams wipes a task that has no checkpoint file, but leaves a standby's file in place when
      // it makes the task active.
      task.deleteCheckpoint();
    }
    this.buffer = mode.buffered() ? new WriteBuffer() : null;
  }

  static BackingStore open(
      String name, StoreSchema schema, StateStoreContext context, StoreConfig config) {
    TaskDirectory task = TaskDirectory.of(context);
    CommitMode mode = CommitMode.of(config, task.global());
    Store store = null;
    try {
      if (mode.offsetsInFile()) {
        task.forgetOffsetsOfPredecessor(name);
      }
      store = Store.open(task.store(name), config.optionsIn(task.path()));
      return new BackingStore(name, store, schema, context, mode);
    } catch (RuntimeException e) {
      if (store != null) {
        store.close();
      }
      throw new ProcessorStateException(
          "Cannot open " + task.store(name) + ". " + e.getMessage(), e);
    }
  }

  Position position() {
    return position;
  }

  boolean isClosed() {
    return closed;
  }

  /** Runs an action on the store or one of its cursors, and translates its exceptions. */
  <T extends @Nullable Object> T use(Function<Store, T> action) {
    try {
      return action.apply(store);
    } catch (StoreException | IllegalStateException e) {
      throw closed
          ? new InvalidStateStoreException("The store in " + directory + " is closed.", e)
          : new ProcessorStateException("Cannot use " + directory + ". " + e.getMessage(), e);
    }
  }

  private void run(Consumer<Store> action) {
    use(
        open -> {
          action.accept(open);
          return open;
        });
  }

  private @Nullable WriteBuffer bufferAt(IsolationLevel isolation) {
    return isolation == IsolationLevel.READ_COMMITTED ? null : buffer;
  }

  /** Returns the position that reads at an isolation level reflect. */
  Position positionAt(IsolationLevel isolation) {
    return mode.buffered() && isolation == IsolationLevel.READ_COMMITTED ? saved : position;
  }

  byte @Nullable [] get(byte[] entry, IsolationLevel isolation) {
    byte[] row = schema.row(entry);
    WriteBuffer uncommitted = bufferAt(isolation);
    WriteBuffer.Version version = uncommitted == null ? null : uncommitted.get(row);
    return version != null ? version.value() : this.<byte @Nullable []>use(open -> open.get(row));
  }

  RowCursor scan(RowRange range, boolean forward, IsolationLevel isolation) {
    synchronized (position()) {
      WriteBuffer uncommitted = bufferAt(isolation);
      return new RowCursor(
          use(open -> forward ? open.scan(range.keys()) : open.scanReverse(range.keys())),
          uncommitted == null ? Collections.emptyIterator() : uncommitted.scan(range, forward),
          forward,
          isolation);
    }
  }

  /** Sets an entry, or deletes it if the value is null, for the record being processed. */
  void put(byte[] entry, byte @Nullable [] value) {
    if (buffer != null || value == null || schema.indexed()) {
      process(rows -> schema.add(rows, entry, value));
      return;
    }
    // The commonest write needs no batch.
    synchronized (position()) {
      offsets.beforeWrite();
      run(open -> open.put(schema.row(entry), value));
      advancePosition();
    }
  }

  /**
   * Applies the writes for the record being processed, and advances the position to that record.
   */
  void process(Consumer<StoreSchema.RowSink> writes) {
    synchronized (position()) {
      WriteBuffer uncommitted = buffer;
      if (uncommitted != null) {
        writes.accept(uncommitted::put);
      } else {
        offsets.beforeWrite();
        write(writes);
      }
      advancePosition();
    }
  }

  private void advancePosition() {
    RecordMetadata record = context.recordMetadata().orElse(null);
    if (record != null && record.topic() != null) {
      position.withComponent(record.topic(), record.partition(), record.offset());
    }
  }

  private void write(Consumer<StoreSchema.RowSink> writes) {
    WriteBatch batch = new WriteBatch();
    writes.accept(StoreSchema.into(batch));
    run(open -> open.write(batch));
  }

  /**
   * Deletes the segments before {@code segment}. If writes are buffered, it waits for the commit.
   */
  void dropBefore(long segment) {
    WriteBuffer uncommitted = buffer;
    if (uncommitted != null) {
      schema.before(segment).forEach(uncommitted::dropAtCommit);
    } else {
      deleteBefore(segment);
    }
  }

  /** Deletes the segments before {@code segment} immediately, bypassing the write buffer. */
  void deleteBefore(long segment) {
    WriteBatch batch = new WriteBatch();
    schema.before(segment).forEach(batch::deleteRange);
    run(open -> open.write(batch));
  }

  /**
   * Applies records of the changelog, which are committed already. They replace any buffered
   * writes.
   */
  void restore(Consumer<StoreSchema.RowSink> writes) {
    if (uncommittedBytes() > 0) {
      buffer = new WriteBuffer();
    }
    write(writes);
  }

  long uncommittedBytes() {
    WriteBuffer uncommitted = buffer;
    return uncommitted == null ? 0 : uncommitted.bytes();
  }

  /**
   * Returns the offset from which Streams should restore, or null for the start. Streams asks only
   * stores that have a changelog.
   */
  @Nullable Long committedOffset(TopicPartition partition) {
    if (offsets.mustDiscard(partition)) {
      run(open -> offsets.discard(schema.everything()));
      position = Position.emptyPosition();
      saved = Position.emptyPosition();
    }
    return offsets.get(partition);
  }

  /** Stores the buffered writes, the position and the changelog offsets, in that order. */
  void commit(Map<TopicPartition, Long> changelogOffsets) {
    // If a task has the checkpoint file of an older Kafka, Streams commits its offsets to the
    // stores and then deletes it.
    if (!changelogOffsets.isEmpty() && Files.exists(task.checkpoint())) {
      run(
          open -> {
            offsets.adopt(changelogOffsets);
            open.sync();
          });
      return;
    }
    run(
        open -> {
          if (changelogOffsets.isEmpty()) {
            // The task may be corrupt and its writes aborted, so they must not follow the old
            // offsets.
            offsets.commit(changelogOffsets);
          }
          synchronized (position()) {
            WriteBuffer uncommitted = buffer;
            if (uncommitted != null) {
              uncommitted.writeTo(open);
              buffer = new WriteBuffer();
            }
            savePosition();
          }
          offsets.commit(changelogOffsets);
          // Exactly-once commits ten times a second, and the changelog has whatever a power cut
          // takes.
          if (!mode.isTransactional() || changelogOffsets.isEmpty()) {
            open.sync();
          }
        });
  }

  /**
   * Makes the writes durable. Kafka before 4.3 calls this instead of {@link #commit}, just before
   * it writes its checkpoint file.
   */
  void flush() {
    if (mode.offsetsInFile()) {
      commit(Map.of());
    } else {
      run(Store::sync);
    }
  }

  private void savePosition() {
    if (!position.equals(saved)) {
      Position now = position.copy();
      store.put(Positions.KEY, Positions.encode(now));
      saved = now;
    }
  }

  /** Closes the store. Buffered writes are discarded. */
  @Override
  public void close() {
    closed = true;
    try (store) {
      if (!mode.buffered()) {
        savePosition();
      }
      offsets.close();
    } catch (StoreException e) {
      throw new ProcessorStateException("Cannot close " + directory + ". " + e.getMessage(), e);
    }
  }
}
