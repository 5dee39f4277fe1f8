package dev.tegula.kafka;

import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * The Tegula store behind a state store, with its position and offsets, from {@code init} until
 * {@code close}. It translates failures to the exceptions that Streams expects.
 *
 * <p>One thread at a time writes: the task's thread or the restoring thread. Any thread may read. A
 * write and the advance of the position are atomic under the position's monitor, which Streams'
 * record cache also takes.
 */
final class BackingStore implements AutoCloseable {
  final StoreSchema schema;
  final Position position;

  private final Path directory;
  private final Store store;
  private final StateStoreContext context;
  private final ChangelogOffsets offsets;
  private Position saved;
  private volatile boolean closed;

  /** Takes over an open Tegula store. */
  BackingStore(
      String name,
      Store store,
      StoreSchema wanted,
      StateStoreContext context,
      boolean exactlyOnce) {
    if (!store.isOrdered()) {
      throw new StoreException("Its strategy keeps no key order, which Streams needs.");
    }
    this.directory = directory(name, context);
    this.store = store;
    this.context = context;
    Path checkpointFile = context.stateDir().toPath().resolve(".checkpoint_" + name);
    LayoutUpgrade.run(store, checkpointFile, /* global= */ context.taskId().partition() < 0);
    this.schema = SchemaMigration.adopt(store, wanted);
    byte[] stored = store.get(Positions.KEY);
    this.position = stored == null ? Position.emptyPosition() : Positions.decode(stored);
    this.saved = position.copy();
    this.offsets = new ChangelogOffsets(store, exactlyOnce);
  }

  static BackingStore open(
      String name, StoreSchema schema, StateStoreContext context, StoreConfig config) {
    Path directory = directory(name, context);
    Store store = null;
    try {
      store = Store.open(directory, config.optionsIn(context.stateDir().toPath()));
      return new BackingStore(name, store, schema, context, config.exactlyOnce());
    } catch (RuntimeException e) {
      if (store != null) {
        store.close();
      }
      throw new ProcessorStateException("Cannot open " + directory + ". " + e.getMessage(), e);
    }
  }

  private static Path directory(String name, StateStoreContext context) {
    return context.stateDir().toPath().resolve("tegula").resolve(name);
  }

  int partition() {
    return context.taskId().partition();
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

  byte @Nullable [] get(byte[] entry) {
    return this.<byte @Nullable []>use(open -> open.get(schema.row(entry)));
  }

  /** Sets an entry, or deletes it if the value is null, for the record being processed. */
  void put(byte[] entry, byte @Nullable [] value) {
    process(
        open -> {
          if (value == null || schema.indexed()) {
            open.write(schema.add(new WriteBatch(), entry, value));
          } else {
            open.put(schema.row(entry), value);
          }
        });
  }

  /**
   * Applies the writes for the record being processed, and advances the position to that record.
   */
  void process(Consumer<Store> writes) {
    synchronized (position) {
      offsets.beforeWrite();
      run(writes);
      RecordMetadata record = context.recordMetadata().orElse(null);
      if (record != null && record.topic() != null) {
        position.withComponent(record.topic(), record.partition(), record.offset());
      }
    }
  }

  /** Writes a batch without advancing the position. */
  void write(WriteBatch batch) {
    run(open -> open.write(batch));
  }

  /**
   * Returns the offset from which Streams should restore, or null for the start.
   *
   * <p>A tainted store is emptied first, since Streams wipes a task that has no offsets but never a
   * global store. That waits until now because Streams asks only stores that it can restore.
   */
  @Nullable Long committedOffset(TopicPartition partition) {
    if (offsets.isTainted()) {
      run(open -> offsets.discard(schema.everything()));
    }
    return offsets.get(partition);
  }

  /** Saves the position and the changelog offsets, and syncs all writes. */
  void commit(Map<TopicPartition, Long> changelogOffsets) {
    // If a task has the checkpoint file of Kafka 4.2, Streams commits its offsets to the stores and
    // then deletes it. Those offsets may describe RocksDB's entries, so they are ignored.
    if (!changelogOffsets.isEmpty()
        && Files.exists(context.stateDir().toPath().resolve(".checkpoint"))) {
      return;
    }
    run(
        open -> {
          savePosition(open);
          offsets.commit(changelogOffsets);
          open.sync();
        });
  }

  private void savePosition(Store open) {
    if (!position.equals(saved)) {
      Position now = position.copy();
      open.put(Positions.KEY, Positions.encode(now));
      saved = now;
    }
  }

  @Override
  public void close() {
    try (store) {
      savePosition(store);
      offsets.close();
      closed = true;
    } catch (StoreException e) {
      closed = true;
      throw new ProcessorStateException("Cannot close " + directory + ". " + e.getMessage(), e);
    }
  }
}
