package dev.tegula.kafka;

import com.google.common.reflect.Reflection;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.BatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Stands in for a Streams task: it opens byte stores, restores them, and has a current record. */
final class Task {
  final Map<String, Object> configs = new HashMap<>();
  final Path directory;
  TaskId id = new TaskId(0, 3);
  long offset = -1;
  private BatchingStateRestoreCallback callback;

  private record Metadata(String topic, int partition, long offset) implements RecordMetadata {}

  Task(Path directory) {
    this.directory = directory;
  }

  <T extends StateStore> T init(T store) {
    store.init(context(), store);
    return store;
  }

  StateStoreContext context() {
    return Reflection.newProxy(
        StateStoreContext.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "appConfigs" -> configs;
              case "stateDir" -> directory.toFile();
              case "taskId" -> id;
              case "metrics" -> null;
              case "recordMetadata" ->
                  Optional.of(new Metadata("in", 3, offset)).filter(record -> offset >= 0);
              case "register" -> {
                callback = (BatchingStateRestoreCallback) arguments[1];
                yield null;
              }
              default -> throw new UnsupportedOperationException(method.getName());
            });
  }

  /** Restores records to the store that was opened last. */
  void restore(List<KeyValue<byte[], byte[]>> records) {
    callback.restoreAll(records);
  }
}
