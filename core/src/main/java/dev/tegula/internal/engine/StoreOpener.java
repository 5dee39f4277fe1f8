package dev.tegula.internal.engine;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.StoreLocation.Purpose;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.directory.DirectoryProvider;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.io.directory.PathSpelling;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.keyspace.MergerChange;
import dev.tegula.internal.keyspace.StrategyChange;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReplay;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;

/** Chooses, checks and locks the storage of a store, and creates the store if there is none. */
public final class StoreOpener {
  private static final String EMULATED = "emulated-zones";

  private StoreOpener() {}

  /** Locks the storage at a path. Its kind is the one given, else stored, else detected. */
  static StoreLocation at(Path path, Map<String, String> given, Env env, Purpose purpose) {
    StorageProvider provider = providerFor(path, given);
    Storage storage = provider.open(path, Config.resolve(given, Map.of(), path.toString()));
    StoreLocation location = claim(storage, provider.name(), given, env, purpose);
    String kept = location.config().get(OptionKeys.STORAGE);
    if (kept.equals(provider.name())) {
      return location;
    }
    location.close(); // Two kinds can drive one device.
    Map<String, String> explicit = new TreeMap<>(given);
    explicit.put(OptionKeys.STORAGE.key(), kept);
    return at(path, explicit, env, purpose);
  }

  public static StorageProvider providerFor(Path path, Map<String, String> given) {
    StorageProvider provider = Providers.storageFor(path, given);
    boolean emulate =
        wantsAnyZones(given)
            && provider instanceof DirectoryProvider
            && Storage.directory(path).list().isEmpty();
    String kind = emulate ? OptionKeys.STORAGE.parse(EMULATED) : provider.name();
    return Providers.storageFor(path, Map.of(OptionKeys.STORAGE.key(), kind));
  }

  private static boolean wantsAnyZones(Map<String, String> given) {
    return Providers.needsZones(given) && !given.containsKey(OptionKeys.STORAGE.key());
  }

  /**
   * Zones pad each small write to a block. So when a strategy gets emulated zones without the user
   * asking for them, its WAL goes in a plain directory beside them.
   */
  private static Map<String, String> forNewStore(
      Map<String, String> given, String kind, Storage storage) {
    Map<String, String> options = new TreeMap<>(given);
    if (wantsAnyZones(given) && kind.equals(EMULATED)) {
      options.putIfAbsent(
          OptionKeys.LOG_DIRECTORY.key(), Path.of(storage.location(), "log").toString());
    }
    return options;
  }

  /** Locks the storage, which must be empty or a store, and reads it. */
  static StoreLocation claim(
      Storage storage, String kind, Map<String, String> given, Env env, Purpose purpose) {
    boolean readOnly = Boolean.parseBoolean(given.get(StorageProvider.READ_ONLY.key()));
    Storage logs = storage;
    try {
      // Look before locking, since the lock is itself a file.
      if (!holdsStore(storage)) {
        if (readOnly) {
          throw noStore(storage);
        }
        if ("false".equals(given.get(OptionKeys.CREATE.key()))) {
          throw new StoreException(
              "There is no store at %s, and create=false. Check the path, and that its volume is mounted."
                  .formatted(storage.location()));
        }
        requireFitLogDirectory(given, storage, env);
      }
      storage.lock();
      boolean exists = holdsStore(storage);
      ManifestState found =
          exists ? Manifest.read(storage) : ManifestState.empty(env.newId().getAsLong());
      requireFitFor(purpose, found, storage);
      Map<String, String> asked =
          found.options().isEmpty() ? forNewStore(given, kind, storage) : given;
      Map<String, String> stored = WalDirectory.resolved(found.options(), storage);
      Config config = Config.resolve(asked, stored, storage.location()).on(kind, storage);
      String strategy = found.options().get(OptionKeys.STRATEGY.key());
      if (strategy != null) {
        StrategyChange.check(
            "The store in " + storage.location(), found.defaultTree(), strategy, config, storage);
      }
      config.get(Shape.COMPRESSION, Compression.class).requireUsable();

      String logDirectory = config.get(OptionKeys.LOG_DIRECTORY);
      if (!logDirectory.isEmpty()) {
        logs = env.logDirectories().open(logDirectory, readOnly);
        // The store's id must be durable before the WAL directory names it.
        if (!exists) {
          create(storage, found);
        } else if (!hasLogDirectory(found) && !readOnly) {
          storage
              .syncNames(); // The process that created the store may have been killed before it did
          // this.
        }
        WalDirectory claim = new WalDirectory(storage, logs, found.storeId());
        if (hasLogDirectory(found)) {
          claim.reclaim(found, readOnly);
        } else {
          PathSpelling.check(OptionKeys.LOG_DIRECTORY.key(), logDirectory, storage.location());
          claim.adopt();
        }
      } else {
        requireNoLogDirectory(found, storage);
      }
      if (MergerChange.isMadeBy(found.options(), config)) {
        MergerChange.check(
            "The store in " + storage.location(),
            found.options(),
            found.defaultTree().hasOperands() || hasLoggedOperands(found, logs));
      }
      Map<String, String> kept = WalDirectory.relative(config.kept().asMap(), storage);
      if (purpose == Purpose.FILL) {
        kept.put(StoreLocation.UNFINISHED, "true");
      }
      ManifestState state = found.withOptions(kept).inOrder(config.hashesKeys());
      if (purpose == Purpose.FILL) {
        // The copy may replace its original, and must then refuse the original's replicas.
        state = state.with(state.history().ofCopy());
      }
      if (!readOnly) {
        state = withWriter(state.with(state.history().retaining(state.retention())), logs, env);
      }
      return new StoreLocation(storage, logs, config, state, !found.options().equals(kept), null);
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, logs::close);
      Cleanup.after(e, storage::close);
      throw e;
    }
  }

  public static StoreException noStore(Storage storage) {
    return new StoreException(
        "There is no store at %s. Check the path, and that its volume is mounted."
            .formatted(storage.location()));
  }

  private static boolean hasLogDirectory(ManifestState state) {
    return !state.options().getOrDefault(OptionKeys.LOG_DIRECTORY.key(), "").isEmpty();
  }

  static void requireNoLogDirectory(ManifestState state, Storage storage) {
    if (hasLogDirectory(state)) {
      throw new StoreException(
          "The store in %s has a log directory, which cannot be cleared. Leave log.directory unset, or set it to where the log is now."
              .formatted(storage.location()));
    }
  }

  private static boolean hasLoggedOperands(ManifestState state, Storage logs) {
    Set<Integer> keyspaces = new HashSet<>();
    FlushPoint flushed = state.flushPoint();
    WalReplay.run(
        new WalFiles(logs, state.storeId(), state.names()),
        flushed.firstSegment(),
        flushed.sequence(),
        (sequence, batch, segment, offset) ->
            keyspaces.addAll(batch.keyspaces(EntryKind::isOperand)));
    return keyspaces.contains(KeyspaceDefinition.DEFAULT_ID);
  }

  private static ManifestState withWriter(ManifestState state, Storage logs, Env env) {
    NavigableSet<Long> segments = state.names().logsIn(logs.list());
    return state.withWriter(
        env.newId().getAsLong(), segments.tailSet(state.flushPoint().firstSegment(), true));
  }

  static void requireFitFor(Purpose purpose, ManifestState found, Storage storage) {
    if (found.options().containsKey(StoreLocation.UNFINISHED)) {
      throw new StoreException(
          "The store in %s is a copy that was cut short. Delete it, and make the copy again."
              .formatted(storage.location()));
    }
    if (purpose == Purpose.FILL && !found.options().isEmpty()) {
      throw new StoreException(
          storage.location() + " holds a store already. Name an empty or new directory.");
    }
  }

  /** Opens the storage of the WAL for reading. It may be the store's own storage. */
  public static Storage logsOf(
      Storage storage, Map<String, String> kept, Map<String, String> given) {
    String key = OptionKeys.LOG_DIRECTORY.key();
    String named = given.getOrDefault(key, "");
    String directory =
        named.isEmpty() ? WalDirectory.resolved(kept, storage).getOrDefault(key, "") : named;
    return directory.isEmpty() ? storage : DirectoryStorage.at(directory, true);
  }

  static boolean holdsStore(Storage storage) {
    List<String> names = new ArrayList<>(storage.list());
    if (names.contains(FileNames.MANIFEST)) {
      return true;
    }
    if (names.stream().anyMatch(FileNames::isNumbered)) {
      throw new CorruptionException(
          FileLocation.of(storage, FileNames.MANIFEST)
              + " is missing, though other files of a store are there."
              + FileLocation.REMEDY);
    }
    refuseRocksDb(storage);
    names.remove(FileNames.NEW_MANIFEST);
    requireEmpty(storage, names, "a Tegula store");
    return false;
  }

  /**
   * Throws, naming the command that converts it, if the storage holds a RocksDB or LevelDB
   * database.
   */
  public static void refuseRocksDb(Storage storage) {
    if (isRocksDb(storage.list())) {
      throw new StoreException(
          "%s holds a RocksDB or LevelDB database, which Tegula cannot open. Copy it to a new store with: tegula migrate SOURCE TARGET --classpath ROCKSDB_JAR"
              .formatted(storage.location()));
    }
  }

  /** Returns whether these are the files of a RocksDB or LevelDB database. */
  public static boolean isRocksDb(List<String> names) {
    return names.contains("CURRENT")
        && names.stream().anyMatch(name -> name.startsWith("MANIFEST-"));
  }

  private static void requireFitLogDirectory(Map<String, String> given, Storage storage, Env env) {
    String directory = given.getOrDefault(OptionKeys.LOG_DIRECTORY.key(), "");
    if (!directory.isEmpty()) {
      PathSpelling.check(OptionKeys.LOG_DIRECTORY.key(), directory, storage.location());
      try (Storage logs = env.logDirectories().open(directory, true)) {
        WalDirectory.requireEmpty(logs, logs.list());
      }
    }
  }

  static void requireEmpty(Storage storage, List<String> names, String expected) {
    if (!names.isEmpty()) {
      throw new StoreException(
          "%s holds something other than %s, such as '%s'. Name an empty or new directory."
              .formatted(storage.location(), expected, Collections.min(names)));
    }
  }

  private static void create(Storage storage, ManifestState state) {
    try (Manifest manifest = new Manifest(storage, bytes -> {})) {
      manifest.rewrite(state);
    }
  }
}
