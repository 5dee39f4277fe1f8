package dev.tegula.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.tegula.Durability;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.WriteBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Upgrades a store from layout 1, in which Streams kept the changelog offsets in a checkpoint file.
 * One atomic batch stores the offsets and the new version, so a file that outlives a crash is never
 * read again.
 */
final class LayoutUpgrade {
  /** Makes Streams restore one store from the start. With no offset it may wipe the whole task. */
  private static final long UNKNOWN_OFFSET = -4;

  private LayoutUpgrade() {}

  /**
   * Upgrades the store if it has layout 1, and then deletes the checkpoint file.
   *
   * @param global whether this is a global store. Global sessions are written by their processor
   *     even in a restore, so they are undamaged, and Streams accepts no unknown offset for them
   */
  static void run(Store store, Path checkpointFile, boolean global) {
    byte[] stored = store.get(StoreSchema.KEY);
    if (stored == null || StoreSchema.version(stored) != 1) {
      return;
    }
    StoreSchema schema = StoreSchema.decode(stored);
    try {
      Map<TopicPartition, Long> offsets = read(checkpointFile);
      WriteBatch batch = new WriteBatch().put(StoreSchema.KEY, schema.encode());
      // A store without offsets may have no changelog, so its entries could be the only copy.
      if (!offsets.isEmpty() && !global && MisrestoredSessions.mayBeIn(store, schema)) {
        batch.deleteRange(schema.everything()).delete(Positions.KEY);
        offsets.replaceAll((partition, offset) -> UNKNOWN_OFFSET);
      }
      // Under exactly-once, Streams wrote the file only when it closed the store.
      batch.put(Checkpoint.KEY, new Checkpoint(offsets, !offsets.isEmpty(), false).encode());
      store.write(batch, Durability.SYNC);
      Files.deleteIfExists(checkpointFile);
    } catch (IOException e) {
      throw new StoreException("Cannot take over the offsets in " + checkpointFile + ". " + e, e);
    }
  }

  /**
   * Reads a checkpoint file: the version 0, a count, and then a line of topic, partition and offset
   * for each. A missing or malformed file gives no offsets, so that the store is restored.
   */
  private static Map<TopicPartition, Long> read(Path file) throws IOException {
    List<String> lines = Files.notExists(file) ? List.of() : Files.readAllLines(file, ISO_8859_1);
    if (lines.size() < 2
        || !lines.subList(0, 2).equals(List.of("0", Integer.toString(lines.size() - 2)))) {
      return Map.of();
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (String line : lines.subList(2, lines.size())) {
      List<String> fields = Splitter.on(' ').splitToList(line);
      if (fields.size() != 3) {
        return Map.of();
      }
      Integer partition = Ints.tryParse(fields.get(1));
      Long offset = Longs.tryParse(fields.get(2));
      if (partition == null || offset == null || (offset < 0 && offset != UNKNOWN_OFFSET)) {
        return Map.of();
      }
      offsets.put(new TopicPartition(fields.get(0), partition), offset);
    }
    return offsets;
  }
}
