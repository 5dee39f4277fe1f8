package dev.tegula.cli.bench;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.ycsb.Engine;
import dev.tegula.ycsb.TegulaClient;
import java.io.File;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * The engine that a trial measures, in its directory.
 *
 * @param store the store behind it, or null if it is a peer
 */
public record TrialEngine(Engine engine, @Nullable Store store, Path directory)
    implements AutoCloseable {
  /** Real stores are scanned as they load, so one put in this many is followed by a seek. */
  public static final int PUTS_PER_SEEK = 10_000;

  /** Opens an empty engine, sized for {@code dataBytes} of keys and values. */
  public static TrialEngine open(Trial trial, Path directory, long dataBytes) {
    Options options = Options.from(trial.options());
    String name = trial.peer();
    if (name == null) {
      Store store = Store.open(directory, options);
      return new TrialEngine(TegulaClient.engineOf(store), store, directory);
    }
    Peer.Terms terms =
        new Peer.Terms(
            Long.parseLong(options.asMap().getOrDefault("memtable.size", Long.toString(64 << 20))),
            trial.peerCache() > 0 ? trial.peerCache() : (1L << 30) + 3 * dataBytes,
            "sync".equals(options.asMap().get("durability")),
            options.asMap().getOrDefault("compression", "none"));
    return new TrialEngine(peer(name).open(name, directory, terms), null, directory);
  }

  private static Peer peer(String name) {
    return ServiceLoader.load(Peer.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(peer -> peer.names().contains(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "There is no peer '"
                        + name
                        + "'. Every peer except disk needs --classpath jmh/target/benchmarks.jar."));
  }

  /** Returns the size of its files. */
  public long diskBytes() {
    long bytes = 0;
    for (File file : com.google.common.io.Files.fileTraverser().breadthFirst(directory.toFile())) {
      bytes += file.isFile() ? file.length() : 0;
    }
    return bytes;
  }

  @Override
  public void close() {
    engine.close();
  }
}
