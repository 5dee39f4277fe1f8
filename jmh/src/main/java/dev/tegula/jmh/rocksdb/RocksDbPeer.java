package dev.tegula.jmh.rocksdb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Offers tuned RocksDB to {@code tegula bench}. */
public final class RocksDbPeer implements Peer {
  /** For {@code ServiceLoader}. */
  public RocksDbPeer() {}

  @Override
  public List<String> names() {
    return List.of("rocksdb", "rocksdb-blobs");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    return new RocksDbEngine(new TunedRocksDb(directory, terms, name.endsWith("blobs")));
  }
}
