package dev.tegula.jmh.rocksdb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.CompactionStyle;
import org.rocksdb.RocksDB;

/** Offers tuned RocksDB to {@code tegula bench}. */
public final class RocksDbPeer implements Peer {
  /** For {@code ServiceLoader}. */
  public RocksDbPeer() {}

  @Override
  public List<String> names() {
    return List.of("rocksdb", "rocksdb-universal", "rocksdb-blobs");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    CompactionStyle style =
        name.endsWith("universal") ? CompactionStyle.UNIVERSAL : CompactionStyle.LEVEL;
    return new RocksDbEngine(
        new TunedRocksDb(
            directory,
            terms,
            name.endsWith("blobs"),
            (options, path) -> RocksDB.open(options.setCompactionStyle(style), path)));
  }
}
