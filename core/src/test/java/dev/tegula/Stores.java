package dev.tegula;

import dev.tegula.internal.backup.BackupDirectory;
import dev.tegula.internal.backup.Transfer;
import dev.tegula.internal.cache.FileCache;
import dev.tegula.internal.cache.TableCache;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.Env;
import dev.tegula.internal.engine.FollowerOpener;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.tools.Checkpoint;
import dev.tegula.internal.tools.CopyTarget;
import dev.tegula.internal.tools.StoreCopier;
import dev.tegula.internal.util.Scheduler;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Opens stores for tests, on storage and a scheduler of their choosing. */
@SuppressWarnings("exports") // Tests are compiled into the module, but run on the class path.
public final class Stores {
  private Stores() {}

  public static Store open(Storage storage, Scheduler scheduler, Options options) {
    return open(storage, scheduler, options, 1);
  }

  /** Opens a store that, if it is new, gets this id. */
  public static Store open(Storage storage, Scheduler scheduler, Options options, long newId) {
    return new Store(
        Engine.open(
            storage, options.asMap(), env(scheduler, options, newId), StoreLocation.Purpose.USE),
        options);
  }

  /** Opens a store on real files and threads, with a table cache of its own. */
  static Store open(Path path, TableCache tables, Options options) {
    Env real = options.newEnv();
    Env env =
        new Env(
            real.scheduler(),
            real.clock(),
            real.newId(),
            real.hashMask(),
            tables,
            null,
            null,
            null,
            real.callbacks(),
            real.logDirectories());
    return new Store(Engine.open(path, options.asMap(), env, StoreLocation.Purpose.USE), options);
  }

  /** Opens a store whose {@code log.directory}, if it names one, is the second storage. */
  public static Store open(
      Storage storage, Storage logDirectory, Scheduler scheduler, Options options, long newId) {
    Env env = env(scheduler, options, newId, (path, readOnly) -> logDirectory);
    return new Store(
        Engine.open(storage, options.asMap(), env, StoreLocation.Purpose.USE), options);
  }

  private static Env env(Scheduler scheduler, Options options, long newId) {
    return env(scheduler, options, newId, DirectoryStorage::at);
  }

  private static Env env(
      Scheduler scheduler, Options options, long newId, Env.Directories logDirectories) {
    Env real = options.newEnv();
    return new Env(
        scheduler,
        real.clock(),
        () -> newId,
        Stores::hashMask,
        tableCache(newId),
        real.shared() == null ? null : real.memtables(),
        real.shared(),
        real.registry(),
        real.callbacks(),
        logDirectories);
  }

  public static void checkpoint(Store store, Storage target) {
    Checkpoint.write(store.engine, options -> new CopyTarget(target, "directory"));
  }

  public static Store follow(Storage storage, Scheduler scheduler, Options options, long id) {
    return new Store(
        Engine.open(FollowerOpener.claim(storage, options.asMap()), env(scheduler, options, id)),
        options);
  }

  public static Backup backUp(Store store, Storage directory) {
    try (directory) {
      return new Backup(new BackupDirectory(directory).take(store.engine, unlimited()));
    }
  }

  public static void restore(Storage directory, long id, Storage target) {
    new BackupDirectory(directory)
        .restore(id, options -> new CopyTarget(target, "directory"), unlimited());
  }

  public static Transfer unlimited() {
    return new Transfer(Long.MAX_VALUE, (done, total) -> {});
  }

  public static void convert(
      Store store, Storage target, Scheduler scheduler, Options options, long newId) {
    Map<String, String> chosen =
        StoreCopier.optionsFor(store.engine.config().kept().asMap(), options.asMap());
    try (StoreCopier copier =
        new StoreCopier(
            Engine.open(
                target, chosen, env(scheduler, options, newId), StoreLocation.Purpose.FILL))) {
      copier.copy(store.engine);
    }
  }

  /** One id in five has no room for open files, and another has room for about four. */
  private static TableCache tableCache(long id) {
    long files = id % 5 == 3 ? 0 : id % 5 == 4 ? 4 : 1L << 30;
    return new TableCache(new FileCache(files), new FileCache(files * 1500));
  }

  /** A quarter of all ids leave a store with hashes of five bits, and some of those with none. */
  private static long hashMask(long id) {
    return id % 4 != 0 ? -1 : id % 16 == 0 ? 0 : 0xC200_0000_0001_0001L;
  }

  /** Returns false if the keyspace was dropped between the making of the two handles. */
  public static boolean isSame(Keyspace earlier, Keyspace later) {
    return earlier.tree.equals(later.tree);
  }

  public static KeyOrder order(Keyspace keyspace) {
    return keyspace.tree.order();
  }

  /** Returns the order of a keyspace that is hashed, or is not, in a store. */
  public static KeyOrder order(ManifestState store, boolean hashed) {
    return new KeyOrder(store.storeId(), hashed, hashMask(store.storeId()));
  }

  /** Returns the names of the files that hold a store's separated values. */
  public static List<String> valueFiles(Store store) {
    return state(store).trees().values().stream()
        .flatMap(tree -> tree.blobs().stream())
        .map(file -> file.fileName(names(store)))
        .toList();
  }

  /** Returns the sequence number of a key's newest put or tombstone. */
  public static long sequenceOf(Keyspace keyspace, byte[] key) {
    GetContext lookup = order(keyspace).lookup(key, Long.MAX_VALUE);
    keyspace.tree.readStates.whilePinned(state -> state.find(lookup));
    return lookup.found.sequence;
  }

  public static FileNames names(Store store) {
    return state(store).names();
  }

  public static ManifestState state(Store store) {
    return store.engine.versions.state();
  }

  public static Storage storage(Store store) {
    return store.engine.location.storage();
  }

  public static Tree tree(Keyspace keyspace) {
    return keyspace.tree.versions.current().tree();
  }

  public static Storage logStorage(Store store) {
    return store.engine.location.walStorage();
  }
}
