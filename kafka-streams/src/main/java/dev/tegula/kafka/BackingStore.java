package dev.tegula.kafka;

import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/**
 * The Tegula store behind a state store, and its position, from {@code init} until {@code close}.
 * It translates failures to the exceptions that Streams expects.
 *
 * <p>One thread at a time writes: the task's thread or the restoring thread. Any thread may read. A
 * write and the advance of the position are atomic under the position's monitor, which Streams'
 * record cache also takes.
 */
final class BackingStore implements AutoCloseable {
  private static final byte[] POSITION = {0, 'P'};

  final StoreSchema schema;
  final Position position;

  private final Path directory;
  private final Store store;
  private final StateStoreContext context;
  private Position saved;
  private volatile boolean closed;

  private BackingStore(Path directory, Store store, StoreSchema wanted, StateStoreContext context) {
    if (!store.isOrdered()) {
      throw new StoreException("Its strategy keeps no key order, which Streams needs.");
    }
    this.directory = directory;
    this.store = store;
    this.context = context;
    this.schema = SchemaMigration.adopt(store, wanted);
    byte[] stored = store.get(POSITION);
    this.position = stored == null ? Position.emptyPosition() : Positions.decode(stored);
    this.saved = position.copy();
  }

  static BackingStore open(
      String name, StoreSchema schema, StateStoreContext context, StoreConfig config) {
    Path task = context.stateDir().toPath();
    Path directory = task.resolve("tegula").resolve(name);
    Store store = null;
    try {
      if (Files.notExists(directory) && hasOffsets(task, name)) {
        throw new StoreException(
            "Streams holds offsets for state that is not there, and would not restore it. Delete "
                + task
                + ", or call KafkaStreams.cleanUp() once.");
      }
      store = Store.open(directory, config.optionsIn(task));
      return new BackingStore(directory, store, schema, context);
    } catch (RuntimeException e) {
      if (store != null) {
        store.close();
      }
      throw new ProcessorStateException("Cannot open " + directory + ". " + e.getMessage(), e);
    }
  }

  /**
   * Returns whether Streams has checkpointed offsets for the store, in the store's own file or in
   * the per-task file of Kafka before 4.3.
   */
  private static boolean hasOffsets(Path task, String name) {
    return Files.exists(task.resolve(".checkpoint_" + name))
        || (Files.exists(task.resolve(".checkpoint"))
            && (Files.exists(task.resolve(name))
                || Files.exists(task.resolve("rocksdb").resolve(name))));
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
   * Saves the position and syncs all writes, since Streams is about to record their changelog
   * offsets.
   */
  void commit() {
    run(this::savePosition);
    run(Store::sync);
  }

  private void savePosition(Store open) {
    if (!position.equals(saved)) {
      Position now = position.copy();
      open.put(POSITION, Positions.encode(now));
      saved = now;
    }
  }

  @Override
  public void close() {
    try (store) {
      savePosition(store);
      closed = true;
    } catch (StoreException e) {
      closed = true;
      throw new ProcessorStateException("Cannot close " + directory + ". " + e.getMessage(), e);
    }
  }
}
