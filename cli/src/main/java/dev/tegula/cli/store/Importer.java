package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import dev.tegula.Durability;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.spi.Shape;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the lines of an export, and writes them to their keyspaces. It opens the store only at
 * the first {@link #write}, so that a wrong file creates nothing.
 */
final class Importer implements AutoCloseable {
  private final Path path;
  private final Options options;
  private final KeyspaceOption flag;
  private final PrintWriter err;
  private final AtomicLong imported = new AtomicLong();

  /** The keyspace that takes every line, if {@code --keyspace} names one. */
  private final @Nullable String target;

  /** The entries not yet written, by keyspace. One that is only declared has an empty batch. */
  private final Map<String, WriteBatch> batches = new LinkedHashMap<>();

  /** The declarations not yet acted on. */
  private final Map<String, Map<String, String>> declared = new HashMap<>();

  private final Set<String> existing = new HashSet<>();

  /** The keyspace that the first line is of. */
  private @Nullable String source;

  private @Nullable Store store;

  Importer(Path path, Options options, KeyspaceOption flag, PrintWriter err) {
    this.path = path;
    this.options = options;
    this.flag = flag;
    this.err = err;
    this.target = flag.name();
    if (target != null) {
      batches.put(target, new WriteBatch()); // Even an empty file creates it.
    }
  }

  /** Returns how many entries have been written. Any thread may ask. */
  long imported() {
    return imported.get();
  }

  boolean hasUnwrittenEntries() {
    return batches.values().stream().anyMatch(batch -> !batch.isEmpty());
  }

  /**
   * Takes a line, for the next {@link #write}.
   *
   * @throws IllegalArgumentException saying what is wrong with it
   */
  void add(JsonLine line) {
    String name = destination(line.keyspace());
    WriteBatch batch = batches.get(name);
    batch = batch == null ? new WriteBatch() : batch;
    Options declaration = line.options();
    if (declaration == null) {
      line.addEntryTo(batch);
    } else {
      declared.putIfAbsent(name, declaration.asMap());
    }
    batches.put(name, batch); // Only now, so that a bad line creates no keyspace.
  }

  private String destination(String name) {
    if (target == null) {
      return name;
    }
    source = source == null ? name : source;
    checkArgument(
        source.equals(name),
        "--keyspace would merge the keyspaces %s and %s. Leave it out, or export one keyspace.",
        KeyspaceOption.show(source),
        KeyspaceOption.show(name));
    return target;
  }

  /** Writes what has been added, creating the store and keyspaces that it needs. */
  void write() {
    if (store == null) {
      store = flag.openOrCreateStore(path, options);
      existing.addAll(store.keyspaces());
    }
    for (Map.Entry<String, WriteBatch> batch : batches.entrySet()) {
      keyspace(store, batch.getKey()).write(batch.getValue(), Durability.BUFFERED);
      imported.addAndGet(batch.getValue().size());
    }
    batches.clear();
    declared.clear();
  }

  /** A declaration applies only to a keyspace that is new, but the command's options always do. */
  private Keyspace keyspace(Store open, String name) {
    if (name.isEmpty()) {
      return open;
    }
    Map<String, String> given = flag.ownOptions(options);
    Map<String, String> wanted =
        StoreCopier.optionsFor(declared.getOrDefault(name, Map.of()), given);
    if (!existing.add(name)) {
      Keyspace keyspace = open.keyspace(name, Options.from(given));
      if (declared.containsKey(name)
          && !keyspace.options().asMap().entrySet().containsAll(wanted.entrySet())) {
        note(name, "exists, and keeps its options in place of the declared ones.");
      }
      return keyspace;
    }
    String strategy = OptionKeys.STRATEGY.key();
    if (!given.containsKey(strategy)
        && Providers.needsZones(wanted)
        && open.stats().zones().isEmpty()) {
      note(name, "gets the store's strategy, since " + wanted.get(strategy) + " needs zones.");
      wanted =
          StoreCopier.optionsFor(Maps.filterKeys(wanted, Shape.COMPRESSION.key()::equals), given);
    }
    return open.keyspace(name, Options.from(wanted));
  }

  private void note(String name, String text) {
    err.println("The keyspace " + KeyspaceOption.show(name) + " " + text);
    err.flush();
  }

  @Override
  public void close() {
    if (store != null) {
      store.close();
    }
  }
}
