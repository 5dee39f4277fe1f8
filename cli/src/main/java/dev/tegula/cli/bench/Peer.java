package dev.tegula.cli.bench;

import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Another store to measure, found through {@link java.util.ServiceLoader}. */
public interface Peer {
  /**
   * What a peer should match.
   *
   * @param cacheSize enough for all the data, unless memory is being limited
   * @param sync whether each write must survive power loss
   */
  record Terms(long memtableSize, long cacheSize, boolean sync) {}

  /** Returns the names of the ways in which it can be set up. */
  List<String> names();

  Engine open(String name, Path directory, Terms terms);
}
