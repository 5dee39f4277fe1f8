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
 * A state store's entries and position, from one {@code init} until {@code close}. It reports
 * failures as Streams expects them.
 *
 * <p>One thread at a time writes: the task's, or the one that restores. Any may read. The monitor
 * of the position, which Streams' record cache takes too, makes a write and its advance one step.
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

  /** Looks for the store's own checkpoint, or the one that Kafka before 4.3 kept for a task. */
  private static boolean hasOffsets(Path task, String name) {
    return Files.exists(task.resolve(".checkpoint_" + name))
        || (Files.exists(task.resolve(".checkpoint"))
            && (Files.exists(task.resolve(name))
                || Files.exists(task.resolve("rocksdb").resolve(name))));
  }

  int partition() {
    return context.taskId().partition();
  }

  /** Returns what some use of the store, or of one of its cursors, returns. */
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

  /** Makes writes for the record being processed. */
  void process(Consumer<Store> writes) {
    synchronized (position) {
      run(writes);
      RecordMetadata record = context.recordMetadata().orElse(null);
      if (record != null && record.topic() != null) {
        position.withComponent(record.topic(), record.partition(), record.offset());
      }
    }
  }

  /** Makes writes that leave the position as it is. */
  void write(WriteBatch batch) {
    run(open -> open.write(batch));
  }

  /** Makes all writes survive power loss, since Streams is about to note how far they go. */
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
