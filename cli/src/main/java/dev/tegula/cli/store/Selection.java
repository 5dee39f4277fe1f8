package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Keyspace;
import dev.tegula.Stats;
import dev.tegula.Store;
import java.util.List;
import java.util.stream.Stream;

/**
 * An open store, and the part of it that a command works on.
 *
 * @param keyspace the keyspace that {@code --keyspace} names, or else the store itself. The store
 *     reads and writes the default keyspace, but compacts, verifies and converts every keyspace
 */
record Selection(Store store, Keyspace keyspace) implements AutoCloseable {
  boolean isWholeStore() {
    return keyspace instanceof Store;
  }

  /** Returns the selected keyspaces: the default one first, and the others by name. */
  List<Keyspace> keyspaces() {
    return isWholeStore()
        ? Stream.concat(
                Stream.of(store.defaultKeyspace()), store.keyspaces().stream().map(store::keyspace))
            .toList()
        : List.of(keyspace);
  }

  /** Returns the size of their tables and value files. */
  long bytes() {
    Stats stats = store.stats();
    return keyspaces().stream()
        .mapToLong(each -> requireNonNull(stats.keyspaces().get(each.name())).bytes())
        .sum();
  }

  @Override
  public void close() {
    store.close();
  }
}
