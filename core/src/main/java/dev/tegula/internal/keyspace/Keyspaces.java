package dev.tegula.internal.keyspace;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.KeyspaceOptions;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.StoredOptions;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.PrefetchBudget;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.JobScheduler;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.util.Locks;
import dev.tegula.internal.util.Spelling;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keyspaces of a store, which it opens, creates, changes and drops.
 *
 * <p>Lookups take no lock. The lock serializes changes, and is taken before the commit lock.
 */
public final class Keyspaces {
  private static final int MAX_KEYSPACES = 10_000;

  /** Told of each keyspace that is created or dropped. */
  public interface Listener {
    void added(LsmTree tree);

    void removed(LsmTree tree);
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Storage storage;
  private final KeyspaceOptions options;
  private final VersionSet versions;
  private final SpaceManager space;
  private final TreeJobs.Factory jobs;
  private final BiFunction<KeyspaceDefinition, Config, LsmTree> opener;
  private final NavigableMap<Integer, LsmTree> byId = new ConcurrentSkipListMap<>();
  private final Map<String, LsmTree> byName = new ConcurrentHashMap<>();
  private final LsmTree defaultTree;
  private @Nullable Listener listener;

  /**
   * Opens the keyspaces that the manifest has. Their jobs run once the scheduler is started.
   *
   * @param orders gives the key order of a keyspace that is hashed, or is not
   * @param requestFlush seals the active memtables, unless that would mean waiting for a writer
   */
  public Keyspaces(
      Config config,
      Storage storage,
      VersionSet versions,
      Function<Boolean, KeyOrder> orders,
      ReadSettings reads,
      Snapshots snapshots,
      JobScheduler scheduler,
      SpaceManager space,
      ObsoleteFileDeleter deleter,
      PrefetchBudget prefetch,
      Counters counters,
      Runnable requestFlush) {
    this.storage = storage;
    this.options = new KeyspaceOptions(config, storage);
    this.versions = versions;
    this.space = space;
    this.jobs = new TreeJobs.Factory(config, scheduler, space, snapshots, counters, requestFlush);
    this.opener =
        (keyspace, own) ->
            new LsmTree(
                keyspace,
                own,
                TableFactory.of(own, orders.apply(keyspace.hashed()), reads),
                versions,
                snapshots,
                deleter,
                prefetch,
                counters);
    configsOf(versions.state(), config)
        .forEach((id, own) -> open(versions.state().tree(id).keyspace(), own));
    defaultTree = requireNonNull(byId.get(KeyspaceDefinition.DEFAULT_ID));
  }

  private Config resolve(String name, Map<String, String> given, Map<String, String> kept) {
    Config config = options.resolve(name, given, kept);
    config.get(Shape.COMPRESSION, Compression.class).requireUsable();
    return config;
  }

  private LsmTree open(KeyspaceDefinition keyspace, Config config) {
    return add(opener.apply(keyspace, config));
  }

  private LsmTree add(LsmTree tree) {
    tree.start(tree.config(), jobs);
    byId.put(tree.id, tree);
    byName.put(tree.name, tree);
    return tree;
  }

  /**
   * Sets the one listener, and tells it of the keyspaces that there are. Call it before any change.
   */
  public void setListener(Listener only) {
    listener = only;
    all().forEach(only::added);
  }

  public LsmTree defaultTree() {
    return defaultTree;
  }

  /** Returns a live view of every keyspace, oldest first. */
  public Collection<LsmTree> all() {
    return byId.values();
  }

  public boolean hasNamed() {
    return byName.size() > 1;
  }

  public @Nullable LsmTree withId(int id) {
    return byId.get(id);
  }

  /** Returns whether a keyspace with this id has ever existed. */
  public boolean wasCreated(int id) {
    return id < versions.state().nextKeyspace();
  }

  /** Returns a keyspace if it exists, and the options would not change it. */
  public Optional<LsmTree> unchanged(String name, Map<String, String> given) {
    return Optional.ofNullable(byName.get(name))
        .filter(
            tree ->
                given.isEmpty()
                    || isSame(
                        reconfigured(tree, given).keptByKeyspace(),
                        tree.config().keptByKeyspace()));
  }

  /** Choosing the value that an option has by default is a change, unless it cannot be recorded. */
  private boolean isSame(StoredOptions wanted, StoredOptions kept) {
    return options.store().get(StorageProvider.READ_ONLY)
        ? wanted.values().equals(kept.values())
        : wanted.equals(kept);
  }

  /**
   * Returns a keyspace that must exist.
   *
   * @throws IllegalArgumentException if it does not
   */
  public LsmTree existing(String name) {
    LsmTree tree = byName.get(name);
    if (tree == null) {
      Set<String> named = new TreeSet<>(Sets.difference(byName.keySet(), Set.of("")));
      String hint =
          named.isEmpty()
              ? "It has no named keyspaces."
              : Spelling.suggest(name, named)
                  + "It has "
                  + named.size()
                  + " by other names, such as '"
                  + named.iterator().next()
                  + "'.";
      throw new IllegalArgumentException(
          "The store in %s has no keyspace '%s'. %s".formatted(storage.location(), name, hint));
    }
    return tree;
  }

  private Config reconfigured(LsmTree tree, Map<String, String> given) {
    Config config = resolve(tree.name, given, tree.config().keptByKeyspace().asMap());
    StrategyChange.check(
        options.subject(tree.name),
        tree.versions.current().state(),
        tree.config().get(OptionKeys.STRATEGY),
        config,
        storage);
    return config;
  }

  /**
   * Durably creates a named keyspace, or changes its options. {@code betweenWrites} is given a
   * check and a commit, and must run both while nothing is written.
   */
  public LsmTree define(
      String name, Map<String, String> given, BiConsumer<Runnable, Runnable> betweenWrites) {
    return exclusively(
        () ->
            unchanged(name, given)
                .orElseGet(
                    () ->
                        byName.containsKey(name)
                            ? change(existing(name), given, betweenWrites)
                            : create(name, given)));
  }

  private LsmTree create(String name, Map<String, String> given) {
    checkArgument(
        byName.size() <= MAX_KEYSPACES,
        "The store has %s keyspaces, which is the limit. Drop some, or put their data in one under key prefixes.",
        MAX_KEYSPACES);
    Config config = resolve(name, given, Map.of());
    KeyspaceDefinition keyspace = prepare(versions.state().nextKeyspace(), name, config);
    versions.define(keyspace);
    return announce(open(keyspace, config));
  }

  private LsmTree change(
      LsmTree tree, Map<String, String> given, BiConsumer<Runnable, Runnable> betweenWrites) {
    Config config = reconfigured(tree, given);
    Map<String, String> kept = tree.config().keptByKeyspace().values();
    KeyspaceDefinition keyspace = prepare(tree.id, tree.name, config);
    if (MergerChange.isMadeBy(kept, config)) {
      betweenWrites.accept(
          () -> MergerChange.check(options.subject(tree.name), kept, tree.readStates.hasOperands()),
          () -> {
            versions.define(keyspace);
            tree.setOptions(config);
          });
    } else {
      versions.define(keyspace);
    }
    tree.start(config, jobs);
    return tree;
  }

  /** Returns a definition, having made room in the storage to commit it. */
  private KeyspaceDefinition prepare(int id, String name, Config config) {
    config.requireUsableStrategy();
    space.makeRoom(0);
    return new KeyspaceDefinition(id, name, config.hashesKeys(), config.keptByKeyspace().asMap());
  }

  /**
   * Drops a named keyspace. {@code inWriteOrder} must run the step that it is given between two
   * writes, and pass it the sequence number of the earlier one.
   */
  public LsmTree drop(String name, BiConsumer<LsmTree, LongConsumer> inWriteOrder) {
    return exclusively(
        () -> {
          LsmTree tree = existing(name);
          space.makeRoom(0);
          inWriteOrder.accept(tree, lastWrite -> versions.drop(tree.id, lastWrite));
          forget(tree);
          return tree;
        });
  }

  private void forget(LsmTree dropped) {
    byName.remove(dropped.name);
    byId.remove(dropped.id);
    dropped.reads.closeScans();
    space.setLargestPlan(dropped.id, 0);
    if (listener != null) {
      listener.removed(dropped);
    }
  }

  /** Returns the options of each keyspace of a state, by id. The default one has the store's. */
  public Map<Integer, Config> configsOf(ManifestState state, Config store) {
    Map<Integer, Config> configs = new TreeMap<>();
    state
        .trees()
        .forEach(
            (id, tree) ->
                configs.put(
                    id,
                    id == KeyspaceDefinition.DEFAULT_ID
                        ? store
                        : resolve(tree.keyspace().name(), Map.of(), tree.keyspace().options())));
    return configs;
  }

  /**
   * In a follower, opens, changes and forgets keyspaces to match the version set's state. {@code
   * configs} holds the options of each keyspace in that state. {@code opening} is given each new
   * keyspace before anyone else can find it.
   */
  public void follow(Map<Integer, Config> configs, Consumer<LsmTree> opening) {
    all().stream().filter(LsmTree::isDropped).forEach(this::forget);
    configs.forEach(
        (id, config) -> {
          LsmTree tree = byId.get(id);
          if (tree == null) {
            LsmTree opened = opener.apply(versions.state().tree(id).keyspace(), config);
            opening.accept(opened);
            announce(add(opened));
          } else if (!tree.config().asMap().equals(config.asMap())) {
            tree.start(config, jobs);
          }
        });
  }

  private LsmTree announce(LsmTree added) {
    if (listener != null) {
      listener.added(added);
    }
    return added;
  }

  /** Returns the outcome of work during which no keyspace is created, changed or dropped. */
  public <T> T exclusively(Supplier<T> work) {
    try {
      lock.lock();
      return work.get();
    } finally {
      Locks.release(lock);
    }
  }

  /** Refuses further reads. No job may be running. */
  public void shut() {
    Cleanup.runAll(all().stream().<Runnable>map(tree -> tree::shut).toList());
  }
}
