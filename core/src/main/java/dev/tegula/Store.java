package dev.tegula;

import com.google.common.collect.ImmutableSortedSet;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.key.Callbacks;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.tools.Checkpoint;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.internal.tools.Verifier;
import dev.tegula.internal.version.KeyspaceDefinition;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;

/**
 * An embedded key-value store, ordered by unsigned bytes.
 *
 * <pre>{@code
 * try (Store store = Store.open(Path.of("data"))) {
 *   store.put(key, value);
 *   byte[] found = store.get(key);
 * }
 * }</pre>
 *
 * <p>It is its own default {@link Keyspace}, and may have named ones too.
 *
 * <p>A store is safe for any number of threads, virtual ones included. Interrupting one of them
 * neither cuts its call short nor harms the others. Arrays are copied in and out.
 *
 * <p>Keys may have up to 64 KiB and values up to 256 MiB, and either may be empty. Any method
 * throws {@link IllegalArgumentException} for an argument that is null or too large, {@link
 * IllegalStateException} after {@link #close} or for a write to a read-only store, and {@link
 * StoreException} if storage fails. A write that throws {@code StoreException} took effect whole or
 * not at all.
 */
public final class Store extends Keyspace implements AutoCloseable {

  private final Options options;

  Store(Engine engine, Options given) {
    super(
        engine,
        engine.keyspaces.defaultTree(),
        engine.config().get(OptionKeys.DURABILITY, Durability.class));
    this.options = new Options(engine.config().asMap(), given.attachments);
  }

  /** Opens the store at a path with its persisted options, or creates one with defaults. */
  public static Store open(Path path) {
    return open(path, Options.builder().build());
  }

  /**
   * Opens the store at a path, or creates one if there is nothing there and {@code create} is not
   * false.
   *
   * @throws StoreLockedException if it is open already
   * @throws CorruptionException if it is damaged
   * @throws StoreException if the path holds something else, which is left untouched
   * @throws IllegalArgumentException if the options would change the store's strategy without
   *     {@code strategy.change}
   */
  public static Store open(Path path, Options options) {
    Arguments.present(path, "path");
    Arguments.present(options, "options");
    return new Store(
        Engine.open(path, options.asMap(), options.newEnv(), StoreLocation.Purpose.USE), options);
  }

  /** Opens a {@linkplain #follow(Path, Options) follower} with the store's persisted options. */
  public static Store follow(Path path) {
    return follow(path, Options.builder().build());
  }

  /**
   * Opens a store for reading, beside a writer in this or any other process. The follower sees a
   * consistent point in time across all keyspaces, including unflushed writes, and stays there
   * until {@link #refresh}. It changes no file, takes no lock and never holds the writer up.
   *
   * <p>It keeps each of the store's files open, so the space of those that the writer deletes
   * returns only after a refresh or a close.
   *
   * @throws StoreException if there is no store, if it is on zoned storage, or if it has more files
   *     than half the process's limit on open files
   */
  public static Store follow(Path path, Options options) {
    Arguments.present(path, "path");
    Arguments.present(options, "options");
    return new Store(Engine.follow(path, options.asMap(), options.newEnv()), options);
  }

  /**
   * Brings a {@linkplain #follow follower} up to date with everything committed before the call.
   * Its open snapshots and cursors keep their view, unless their keyspace has been dropped. On a
   * store that is not a follower, this does nothing.
   */
  public void refresh() {
    engine.refresh();
  }

  /**
   * Returns the sequence number of the last commit that reads see, or zero if there has been none.
   */
  public long sequence() {
    return engine.position();
  }

  /**
   * Returns a feed of the commits after a sequence number. A follower's feed sees new commits
   * without a {@link #refresh}.
   *
   * @param after a value of {@link #sequence}, {@link Commit#sequence} or {@link Backup#sequence}
   * @throws SequenceUnavailableException if the log no longer reaches back so far, or a power cut
   *     has rolled that commit back
   */
  public ChangeFeed changes(long after) {
    return new ChangeFeed(engine, after, /* syncedOnly= */ false);
  }

  /**
   * Returns a feed like that of {@link #changes}, which yields a commit only once it would survive
   * power loss. The feed does not sync: a commit becomes durable through a {@link Durability#SYNC}
   * write, a {@link #sync} or a flush.
   */
  public ChangeFeed syncedChanges(long after) {
    return new ChangeFeed(engine, after, /* syncedOnly= */ true);
  }

  /**
   * Returns this store's keyspace of the same name as another store's. If it is missing, it is
   * created with the other's options.
   */
  Keyspace keyspaceLike(KeyspaceDefinition other) {
    engine.requireOpen();
    return other.name().isEmpty()
        ? this
        : sibling(
            engine
                .keyspaces
                .unchanged(other.name(), Map.of())
                .orElseGet(() -> StoreCopier.keyspace(engine, other.name(), other.options())));
  }

  /**
   * Returns the keyspace with this name. If there is none, it is durably created with the store's
   * options.
   *
   * @param name any text of 1 to 255 bytes in UTF-8
   * @throws IllegalArgumentException if the store is read-only and has no such keyspace, or if
   *     creating it would exceed the limit of 10,000
   */
  public Keyspace keyspace(String name) {
    return sibling(engine.keyspace(Arguments.keyspace(name), Map.of()));
  }

  /**
   * Returns the keyspace with this name, and applies and persists the given options. A new keyspace
   * takes its other options from the store, and an existing one keeps those that it had.
   *
   * @throws IllegalArgumentException for an option that belongs to the whole store, or for a change
   *     of strategy without {@code strategy.change}
   */
  public Keyspace keyspace(String name, Options options) {
    Arguments.present(options, "options").requireNoAttachments();
    LsmTree named = engine.keyspace(Arguments.keyspace(name), options.asMap());
    if (!options.attachments.callbacks().equals(Callbacks.NONE)) {
      named.supply(options.attachments.callbacks());
    }
    return sibling(named);
  }

  /**
   * Returns a handle of the default keyspace alone. Unlike the store's, its {@code compact}, {@code
   * verify} and {@code convert} leave the named keyspaces out.
   */
  public Keyspace defaultKeyspace() {
    engine.requireOpen();
    return sibling(tree);
  }

  /** Returns the names of the keyspaces in sorted order, leaving out the default keyspace. */
  public Set<String> keyspaces() {
    engine.requireOpen();
    return engine.keyspaces.all().stream()
        .map(each -> each.name)
        .filter(name -> !name.isEmpty())
        .collect(ImmutableSortedSet.toImmutableSortedSet(Comparator.naturalOrder()));
  }

  /**
   * Removes a keyspace and all its keys, at once and durably. Every earlier write is made durable
   * too. Its cursors are closed, its handles throw from then on, and its space returns in the
   * background.
   *
   * @throws IllegalArgumentException if there is no such keyspace
   */
  public void dropKeyspace(String name) {
    engine.dropKeyspace(Arguments.keyspace(name));
  }

  /** Makes every write so far survive power loss. */
  public void sync() {
    engine.pipeline.sync();
  }

  /** Flushes the memtables, and returns once every write so far is in tables (SSTables). */
  public void flush() {
    engine.flush();
  }

  /**
   * Waits until no background work is running or due. If other threads keep writing, it may never
   * return.
   */
  public void awaitIdle() {
    engine.awaitIdle();
  }

  /**
   * Reclaims the space of all that has been overwritten or deleted so far in any keyspace, except
   * what open snapshots and cursors still see. Reads and writes go on meanwhile.
   */
  @Override
  public void compact() {
    engine.compact(engine.keyspaces.all(), null);
  }

  /**
   * Makes a durable copy of the store, which holds every write made before the call and can be
   * opened independently. Reads and writes go on meanwhile. On one file system most of it is hard
   * links.
   *
   * @param path a new or empty directory, or a formatted drive
   */
  public void checkpoint(Path path) {
    Checkpoint.write(engine, Arguments.present(path, "path"));
  }

  /**
   * Copies the entries of every keyspace, as of one moment, to a new store, which may have any
   * strategy and storage. An unfinished copy refuses to open. Unset options are taken from this
   * store, where they apply. Named keyspaces keep their own.
   *
   * @param path a new or empty directory, or a formatted drive
   * @throws IllegalStateException if a keyspace is dropped before it has been copied
   */
  @Override
  public void convert(Path path, Options options) {
    try (StoreCopier copier = newCopier(path, options, engine.config().kept().asMap())) {
      copier.copy(engine);
    }
  }

  /**
   * Reads all that has been written so far to any keyspace, checking checksums, key order and every
   * reference to a separated value (blob).
   *
   * @throws CorruptionException for the first damage found
   */
  @Override
  public void verify() {
    Verifier.run(engine, engine.keyspaces.all());
  }

  /** Returns the store's current statistics. */
  public Stats stats() {
    engine.requireOpen();
    return StatsCollector.collect(counters, engine.gauges());
  }

  /** Returns the options in effect, with a value for every option. */
  @Override
  public Options options() {
    engine.requireOpen();
    return options;
  }

  /**
   * Makes every write since opening survive power loss, closes any cursors, and releases the
   * store's files, memory and threads. Calls that race with it either complete or throw. Closing
   * again does nothing.
   */
  @Override
  public void close() {
    engine.close();
  }
}
