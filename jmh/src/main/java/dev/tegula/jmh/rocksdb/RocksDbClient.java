package dev.tegula.jmh.rocksdb;

import dev.tegula.ycsb.EmbeddedClient;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.TegulaClient;
import java.nio.file.Path;

/**
 * The YCSB binding for tuned RocksDB. Its properties:
 *
 * <ul>
 *   <li>{@code rocksdb.dir}: the directory; by default {@code tegula.dir}, which the command sets
 *   <li>{@code rocksdb.memtable.size}: in bytes
 *   <li>{@code rocksdb.blobs}: {@code true} keeps values of 1 KiB and more in blob files
 * </ul>
 */
public final class RocksDbClient extends EmbeddedClient {
  private static final String DIRECTORY = "rocksdb.dir";

  /** Creates a client, as YCSB does for each of its threads. */
  public RocksDbClient() {}

  @Override
  protected String directoryProperty() {
    boolean borrowed =
        !getProperties().containsKey(DIRECTORY)
            && getProperties().containsKey(TegulaClient.DIRECTORY);
    return borrowed ? TegulaClient.DIRECTORY : DIRECTORY;
  }

  @Override
  protected Engine open(Path directory) {
    long records = number("recordcount", 0) + number("operationcount", 0);
    long dataSize = records * number("fieldcount", 10) * number("fieldlength", 100);
    long memtableSize = number("rocksdb.memtable.size", TunedRocksDb.DEFAULT_MEMTABLE_SIZE);
    boolean blobs = Boolean.parseBoolean(property("rocksdb.blobs", false, "true|false"));
    return new RocksDbEngine(new TunedRocksDb(directory, memtableSize, dataSize, blobs));
  }

  private long number(String name, long fallback) {
    return Long.parseLong(property(name, fallback, "[0-9]+"));
  }

  private String property(String name, Object fallback, String pattern) {
    String value = getProperties().getProperty(name, fallback.toString()).strip();
    if (!value.matches(pattern)) {
      throw new IllegalArgumentException(
          name + " must match " + pattern + ", not '" + value + "'.");
    }
    return value;
  }
}
