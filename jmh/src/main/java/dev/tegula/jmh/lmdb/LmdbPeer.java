package dev.tegula.jmh.lmdb;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Offers LMDB to {@code tegula bench}. */
public final class LmdbPeer implements Peer {
  /** For {@code ServiceLoader}. */
  public LmdbPeer() {}

  @Override
  public List<String> names() {
    return List.of("lmdb");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    terms.requirePlain();
    return new LmdbEngine(directory, terms);
  }
}
