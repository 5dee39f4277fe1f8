package dev.tegula.jmh.mvstore;

import dev.tegula.cli.bench.Peer;
import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Offers MVStore to {@code tegula bench}. */
public final class MvStorePeer implements Peer {
  /** For {@code ServiceLoader}. */
  public MvStorePeer() {}

  @Override
  public List<String> names() {
    return List.of("mvstore");
  }

  @Override
  public Engine open(String name, Path directory, Terms terms) {
    terms.requirePlain();
    return new MvStoreEngine(directory, terms);
  }
}
