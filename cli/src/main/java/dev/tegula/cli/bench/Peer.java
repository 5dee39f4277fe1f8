package dev.tegula.cli.bench;

import dev.tegula.ycsb.Engine;
import java.nio.file.Path;
import java.util.List;

/** Another storage engine to compare Tegula with, found through {@link java.util.ServiceLoader}. */
public interface Peer {
  /**
   * The settings that a peer must use for a fair comparison.
   *
   * @param cacheSize enough for all the data, unless {@code --peer-cache} limits it
   * @param sync whether each write must survive power loss
   * @param compression {@code none}, {@code lz4} or {@code zstd}
   */
  record Terms(long memtableSize, long cacheSize, boolean sync, String compression) {
    /** Makes terms with no compression. */
    public Terms(long memtableSize, long cacheSize, boolean sync) {
      this(memtableSize, cacheSize, sync, "none");
    }

    /**
     * Throws if compression was requested. Peers that support neither LZ4 nor Zstandard call this.
     */
    public void requirePlain() {
      if (!compression.equals("none")) {
        throw new UnsupportedOperationException("it has no " + compression);
      }
    }
  }

  /**
   * Returns the names that select this peer in {@code --peers}, one for each of its configurations.
   */
  List<String> names();

  /** Opens an empty engine in {@code directory}, in the configuration that {@code name} selects. */
  Engine open(String name, Path directory, Terms terms);
}
