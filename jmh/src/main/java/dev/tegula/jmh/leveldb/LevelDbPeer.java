package dev.tegula.jmh.leveldb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Offers LevelDB to {@code tegula bench}. */
public final class LevelDbPeer implements Peer {
  /** For {@code ServiceLoader}. */
  public LevelDbPeer() {}

  @Override
  public List<String> names() {
    return List.of("leveldb");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    terms.requirePlain();
    return new LevelDbEngine(directory, terms);
  }
}
