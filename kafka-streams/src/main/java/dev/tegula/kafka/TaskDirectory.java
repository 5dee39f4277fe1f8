package dev.tegula.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tegula.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.streams.processor.StateStoreContext;

/**
 * The directory of a task, or that of the global stores, and the files that Streams keeps in it.
 */
record TaskDirectory(Path path, boolean global) {
  static TaskDirectory of(StateStoreContext context) {
    return new TaskDirectory(context.stateDir().toPath(), context.taskId().partition() < 0);
  }

  Path store(String name) {
    return path.resolve("tegula").resolve(name);
  }

  /** Returns the file in which a Kafka before 4.3 keeps the offsets of all the stores. */
  Path checkpoint() {
    return path.resolve(".checkpoint");
  }

  /**
   * Returns the file in which a later Kafka keeps the offsets of a store that does not manage them.
   */
  Path checkpointOf(String name) {
    return path.resolve(".checkpoint_" + name);
  }

  /**
   * Makes a Kafka before 4.3 restore a store that does not exist yet. Its checkpoint file may hold
   * the offset of a RocksDB store with the same name, and Streams would take the new, empty store
   * to be up to date.
   */
  void forgetOffsetsOfPredecessor(String name) {
    if (Files.exists(store(name)) || Files.notExists(checkpoint())) {
      return;
    }
    boolean onRocksDb =
        Files.exists(path.resolve("rocksdb").resolve(name)) || Files.exists(path.resolve(name));
    if (!global && (onRocksDb || checkpointHasChangelogOf(name))) {
      deleteCheckpoint();
    } else if (onRocksDb) {
      // For global stores, Streams has read the file by now.
      throw new StoreException(
          "Streams would not restore it, because "
              + checkpoint()
              + " holds the offsets of the RocksDB store that it"
              + " replaces. Delete that file, or call KafkaStreams.cleanUp(), and start again.");
    }
  }

  private boolean checkpointHasChangelogOf(String name) {
    try {
      return Files.readString(checkpoint(), ISO_8859_1).contains("-" + name + "-changelog ");
    } catch (IOException e) {
      throw new StoreException("Cannot read the offsets in " + checkpoint() + ". " + e, e);
    }
  }

  void deleteCheckpoint() {
    try {
      Files.deleteIfExists(checkpoint());
    } catch (IOException e) {
      throw new StoreException("Cannot delete the offsets in " + checkpoint() + ". " + e, e);
    }
  }
}
